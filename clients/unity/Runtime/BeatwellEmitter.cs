using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;

namespace Beatwell
{
    /// <summary>
    /// Makes sounds from where its object is, as an AudioSource does. When it is disabled or destroyed, its
    /// one-shots ring out and its loops end.
    /// </summary>
    [AddComponentMenu("Audio/Beatwell Emitter")]
    public sealed class BeatwellEmitter : MonoBehaviour
    {
        const double DoubtSeconds = 0.15; // an end that is heard this soon after a play may be that of the one before

        [Tooltip("The scene's Beatwell component, for your own scripts. It may be left empty.")]
        public BeatwellBehaviour beatwell;

        [Tooltip("The name of the sound that Play() plays.")]
        public string sound = "";

        [Tooltip("The name of a sound to play when it is enabled, or as soon as the game's server has started.")]
        public string playOnEnable = "";

        [Range(0, 4)]
        public float volume = 1;

        [Tooltip("Multiplies its pitch and its speed."), Range(0.0625f, 4)]
        public float pitch = 1;

        [Tooltip("Off, it has no place, and plays flat. It is read when the emitter is enabled.")]
        public bool spatial = true;

        [Tooltip("The cones of its sounds point forward, or in a 2D game up.")]
        public bool directional;

        [Tooltip("Its last sound has ended. It comes even if there is no server.")]
        public UnityEvent onFinished = new UnityEvent();

        // What the game has set, for each new emitter on the server.
        readonly Dictionary<string, Action<Emitter>> values = new Dictionary<string, Action<Emitter>>();
        BeatwellHost host;
        Emitter emitter;
        Transform place;
        BeatwellArea room;
        string ownReverb = "";
        double? ownSend;
        Vector3 sentAngles;
        float sentVolume, sentPitch;
        double playedAt;
        bool jumps, needsRoom, hasRoom, hasFaced;
        bool isWaiting; // for the server, so that playOnEnable is heard from its start

        /// <summary>True from a play until <see cref="onFinished"/>.</summary>
        public bool IsPlaying { get; private set; }

        public void Play() => Play(sound);

        /// <summary>Plays a sound where the object is as the frame ends. A loop that it already plays goes on.</summary>
        public void Play(string sound) => Play(sound, 1);

        public void Play(Name sound, double gain, double semitones = 0, double fromSeconds = 0)
        {
            if (Enter() == null || $"{sound}" == "") return;
            if (!IsPlaying) SendValues(); // a /reset may have come since they were sent
            IsPlaying = true;
            playedAt = host.Client.Now;
            Follow();
            emitter.Play(sound, gain, semitones, fromSeconds);
            needsRoom = true;
        }

        /// <summary>Moves its gain, semitones, pan, or occlusion from 0 to 1.</summary>
        public void Set(string key, double value, double seconds = 0)
        {
            Enter()?.Set(key, value, seconds);
            values[key] = each => each.Set(key, value);
        }

        /// <summary>Its own value or label for a parameter, in place of the global one.</summary>
        public void SetParam(string name, Mark value) => Keep("param " + name, each => each.SetParam(name, value));

        /// <summary>The room that its sounds are sent to outside any area. With no name, each goes to its own.</summary>
        public void SetReverb(string name = "", double? send = null)
        {
            ownReverb = name;
            ownSend = send;
            if (Enter() != null) SendRoom();
        }

        public void Pause(bool on = true) => Keep("pause", each => each.Pause(on));

        public void Stop(float seconds = 0) => StartIfWaiting()?.Stop(seconds);

        /// <summary>Lets go: loops go on to their endings or fade, and one-shots ring out.</summary>
        public void Release() => StartIfWaiting()?.Release();

        /// <summary>Call it in the frame of a teleport, so that the move has no glide and no Doppler.</summary>
        public void Jump() => jumps = true;

        internal void Follow(bool isSweep = true)
        {
            if (isWaiting && !host.AwaitsServer) StartIfWaiting();
            if (volume != sentVolume) Set("gain", sentVolume = volume);
            if (pitch != sentPitch) Set("semitones", 12 * Math.Log(Math.Max(sentPitch = pitch, 0.0625), 2));
            if (ReferenceEquals(place, null) || !(isSweep || jumps || needsRoom)) return;
            var here = host.Axes.PlaceOf(place.position);
            if (jumps) emitter.Jump(here.x, here.y, here.z);
            else emitter.Follow(here.x, here.y, here.z);
            if (directional) Face(host.Axes.AnglesOf(place));
            if (needsRoom && host.Rooms.IsUsed) FindRoom();
            jumps = needsRoom = false;
        }

        internal void FindRoom()
        {
            var found = ReferenceEquals(place, null) ? null : host.Rooms.RoomAt(place.position);
            if (ReferenceEquals(found, room)) return;
            room = found;
            SendRoom();
        }

        internal void End(EmitterEvent news)
        {
            var isInDoubt = host.Client.Connected && news.HeardAt < playedAt + DoubtSeconds;
            playedAt = double.NegativeInfinity;
            if (isInDoubt) host.Client.AwaitEmitter(emitter.Id);
            if (isInDoubt || !IsPlaying) return;
            IsPlaying = false;
            onFinished.Invoke();
        }

        internal void Leave()
        {
            if (emitter == null) return;
            isWaiting = false;
            Follow();
            host.Emitters.Remove(this);
            host.EmittersById.Remove(emitter.Id);
            emitter.Dispose();
            emitter = null;
            IsPlaying = false;
        }

        void OnEnable()
        {
            if (Enter() == null || string.IsNullOrEmpty(playOnEnable)) return;
            if (host.AwaitsServer) IsPlaying = isWaiting = true;
            else Play(playOnEnable);
        }

        Emitter StartIfWaiting()
        {
            if (!isWaiting) return Enter();
            IsPlaying = isWaiting = false;
            Play(playOnEnable);
            return emitter;
        }

        void OnDisable() => Leave();

        // Another script's OnEnable may use it before its own. Null while it is disabled.
        Emitter Enter()
        {
            if (emitter != null || !(enabled && gameObject.activeInHierarchy)) return emitter;
            host = BeatwellHost.Instance;
            emitter = new Emitter(host.Client);
            host.Emitters.Add(this);
            host.EmittersById[emitter.Id] = this;
            place = spatial ? transform : null;
            room = null;
            hasRoom = false;
            if (values.Count == 0) sentVolume = sentPitch = 1;
            return emitter;
        }

        void Keep(string key, Action<Emitter> set)
        {
            values[key] = set;
            if (Enter() != null) set(emitter);
        }

        void SendValues()
        {
            foreach (var set in values.Values) set(emitter);
            if (hasRoom || ownReverb != "") SendRoom();
            hasFaced = false;
        }

        void SendRoom()
        {
            hasRoom = room != null || ownReverb != "";
            if (room != null) emitter.SetReverb(room.reverb, room.send);
            else if (hasRoom) emitter.SetReverb(ownReverb, ownSend);
            else emitter.SetReverb();
        }

        void Face(Vector3 angles)
        {
            if (hasFaced && Math.Abs(angles.x - sentAngles.x) + Math.Abs(angles.y - sentAngles.y) < 1) return;
            emitter.Face(angles.x, angles.y);
            sentAngles = angles;
            hasFaced = true;
        }
    }
}
