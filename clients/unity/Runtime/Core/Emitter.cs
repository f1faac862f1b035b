using System;

namespace Beatwell
{
    /// <summary>
    /// A thing in the game that makes sounds. Dispose of it when its owner goes: its one-shots ring out, and its
    /// loops end.
    /// </summary>
    public sealed class Emitter : IDisposable
    {
        internal readonly string Key;
        internal readonly byte[] IdBytes;

        readonly Commands client;
        readonly Outbox outbox; // null for commands that are held back or collected
        readonly Follower follower = new Follower(3);
        bool hasPlayed; // since it was last followed: it may be placed after a play, in the same frame
        bool disposed;

        public Emitter(Commands client, string id = null)
        {
            this.client = client ?? throw new ArgumentNullException(nameof(client));
            Id = id ?? Guid.NewGuid().ToString("N").Substring(0, 11);
            Key = Rule.KeyOf(Id);
            IdBytes = Bytes.Padded(Id);
            outbox = (client as BeatwellClient)?.Outbox;
            if (outbox != null) lock (outbox) outbox.Emitters.Add(this);
        }

        /// <summary>Its name on the server, and in the EmitterEvent that comes when its last sound ends.</summary>
        public string Id { get; }

        Commands Client => disposed ? throw new ObjectDisposedException($"the emitter {Id}") : client;

        /// <summary>Call it in each frame. It sends about 30 moves a second at most, and makes no garbage.</summary>
        public void Follow(double x, double y, double z = 0)
        {
            follower.Set(0, x, y, z);
            if (follower.IsDue(client, hasPlayed)) SendPlaceAgain();
            hasPlayed = false;
        }

        /// <summary>A teleport, with no glide and no Doppler.</summary>
        public void Jump(double x, double y, double z = 0)
        {
            follower.Set(0, x, y, z);
            follower.IsDue(client, true);
            Client.JumpEmitter(Id, x, y, z);
        }

        /// <summary>Plays a sound where it is said to be. A loop that it already plays goes on.</summary>
        public void Play(Name sound, double gain = 1, double semitones = 0, double fromSeconds = 0)
        {
            outbox?.BeginFrame();
            try
            {
                SendPlaceAgain();
                Client.PlayEmitter(Id, sound, gain, semitones, fromSeconds);
                hasPlayed = true;
            }
            finally
            {
                outbox?.EndFrame();
            }
        }

        /// <summary>Points the cones of its sounds, in degrees.</summary>
        public void Face(double heading, double pitch = 0) => Client.FaceEmitter(Id, heading, pitch);

        /// <summary>Moves its gain, semitones, pan, or occlusion from 0 to 1.</summary>
        public void Set(string key, double value, double seconds = 0) => Client.SetEmitter(Id, key, value, seconds);

        /// <summary>Its own value or label for a parameter, in place of the global one.</summary>
        public void SetParam(Name name, Mark value) => Client.Send("/emitter/param", Id, name, value);

        /// <summary>The room that its sounds are sent to. With no name, each goes to its own again.</summary>
        public void SetReverb(Name name = default(Name), double? send = null) => Client.SetEmitterReverb(Id, name, send);

        public void Pause(bool on = true) => Client.PauseEmitter(Id, on);

        public void Stop(double seconds = 0) => Client.StopEmitter(Id, seconds);

        /// <summary>Lets go: loops go on to their endings or fade, and one-shots ring out.</summary>
        public void Release() => Client.ReleaseEmitter(Id);

        /// <summary>Sends the last place that it was given, if any.</summary>
        public void SendPlaceAgain()
        {
            if (!follower.IsPlaced) return;
            var place = follower.Pose;
            if (outbox == null || disposed) Client.MoveEmitter(Id, place[0], place[1], place[2]);
            else outbox.Move(this, place[0], place[1], place[2]);
        }

        /// <summary>Stops it at once, and for good.</summary>
        public void Remove() => End("/emitter/remove");

        public void Dispose() => End("/emitter/free");

        void End(string address)
        {
            if (outbox != null) lock (outbox) outbox.Emitters.Remove(this);
            if (disposed) return;
            disposed = true;
            try
            {
                client.Send(address, Id);
            }
            catch (Exception error) when (error is ObjectDisposedException || error is NoServerException)
            {
                // The client was disposed of first, as it may be when the game ends.
            }
        }
    }
}
