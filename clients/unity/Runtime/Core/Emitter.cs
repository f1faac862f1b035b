using System;

namespace Beatwell
{
    /// <summary>A thing in the game that makes sounds. Disposing of it stops them, and the server forgets it.</summary>
    public sealed class Emitter : IDisposable
    {
        readonly Commands client;
        readonly Follower follower = new Follower();
        double[] place;
        bool disposed;

        public Emitter(Commands client, string id = null)
        {
            this.client = client ?? throw new ArgumentNullException(nameof(client));
            Id = id ?? Guid.NewGuid().ToString("N").Substring(0, 12);
        }

        /// <summary>Its name on the server, and in the EmitterEvent that comes when its last sound ends.</summary>
        public string Id { get; }

        Commands Client => disposed ? throw new ObjectDisposedException($"the emitter {Id}") : client;

        /// <summary>Call it in each frame. It sends about 30 moves a second at most.</summary>
        public void Follow(double x, double y, double z = 0)
        {
            place = new[] { x, y, z };
            SendPlace(false);
        }

        /// <summary>Plays a sound where it was last said to be. A loop that it already plays goes on.</summary>
        public void Play(Name sound, double gain = 1, double semitones = 0)
        {
            SendPlace(true);
            Client.PlayEmitter(Id, sound, gain, semitones);
        }

        /// <summary>Moves its gain, semitones, pan, or occlusion from 0 to 1.</summary>
        public void Set(string key, double value, double seconds = 0) => Client.SetEmitter(Id, key, value, seconds);

        public void Pause(bool on = true) => Client.PauseEmitter(Id, on);

        public void Stop(double seconds = 0) => Client.StopEmitter(Id, seconds);

        /// <summary>For a server that has just been found, and so does not know where it is.</summary>
        public void SendPlaceAgain()
        {
            if (place != null) Client.MoveEmitter(Id, place[0], place[1], place[2]);
        }

        public void Dispose()
        {
            if (disposed) return;
            disposed = true;
            try
            {
                client.RemoveEmitter(Id);
            }
            catch (Exception error) when (error is ObjectDisposedException || error is NoServerException)
            {
                // The client was disposed of first, as it may be when a scene is unloaded.
            }
        }

        void SendPlace(bool urgent)
        {
            if (place != null && follower.IsDue(urgent, place)) SendPlaceAgain();
        }
    }

    /// <summary>The listener, who hears the emitters.</summary>
    public sealed class Ears
    {
        readonly Commands client;
        readonly Follower follower = new Follower();

        public Ears(Commands client) => this.client = client ?? throw new ArgumentNullException(nameof(client));

        /// <summary>Call it in each frame. At heading 0 it faces +y. Headings are in degrees, clockwise.</summary>
        public void Follow(double x, double y, double z = 0, double heading = 0)
        {
            if (follower.IsDue(false, x, y, z, heading)) client.MoveListener(x, y, z, heading);
        }
    }
}
