using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;

namespace Beatwell
{
    /// <summary>Makes sounds from where its object is. They end when it is disabled or destroyed.</summary>
    [AddComponentMenu("Audio/Beatwell Emitter")]
    public sealed class BeatwellEmitter : MonoBehaviour
    {
        public BeatwellBehaviour beatwell;

        [Tooltip("Played when it is enabled, and whenever a server is found. It suits a loop.")]
        public string playOnEnable = "";

        [Tooltip("Its last sound has ended.")]
        public UnityEvent onFinished = new UnityEvent();

        readonly Dictionary<string, double> values = new Dictionary<string, double>();
        BeatwellClient client;
        Emitter emitter;
        bool paused, listening, begun;

        /// <summary>Plays a sound where the object is now. A loop that it already plays goes on.</summary>
        public void Play(string sound) => Play(sound, 1);

        public void Play(Name sound, double gain, double semitones = 0) => Follow()?.Play(sound, gain, semitones);

        /// <summary>Moves its gain, semitones, pan, or occlusion from 0 to 1.</summary>
        public void Set(string key, double value, double seconds = 0)
        {
            Follow()?.Set(key, value, seconds);
            values[key] = value;
        }

        public void Pause(bool on = true)
        {
            Follow()?.Pause(on);
            paused = on;
        }

        public void Stop(float seconds = 0) => Follow()?.Stop(seconds);

        void OnEnable() => Follow();

        void LateUpdate() => Follow();

        void OnDisable()
        {
            End();
            if (!listening) return;
            beatwell.Heard -= Hear;
            beatwell.Closing -= End;
            listening = false;
        }

        void End()
        {
            emitter?.Dispose();
            emitter = null;
            client = null;
        }

        /// <summary>Gives null while there is no client, as when a server is still being launched.</summary>
        Emitter Follow()
        {
            if (!isActiveAndEnabled) return null;
            if (beatwell == null) beatwell = FindAnyObjectByType<BeatwellBehaviour>();
            if (beatwell == null) return null;
            if (!listening)
            {
                beatwell.Heard += Hear;
                beatwell.Closing += End;
                listening = true;
            }
            var isNew = client != beatwell.Client;
            if (isNew)
            {
                client = beatwell.Client;
                begun = false;
                emitter = client == null ? null : new Emitter(client);
            }
            var place = beatwell.PlaceOf(transform);
            emitter?.Follow(place.x, place.y, place.z);
            if (isNew && client != null && client.Connected) Begin();
            return emitter;
        }

        void Begin()
        {
            begun = true;
            emitter.SendPlaceAgain();
            foreach (var value in values) emitter.Set(value.Key, value.Value);
            if (paused) emitter.Pause();
            if (!string.IsNullOrEmpty(playOnEnable)) emitter.Play(playOnEnable);
        }

        void Hear(BeatwellEvent news)
        {
            if (emitter == null) return;
            if (news is EmitterEvent ended && ended.Id == emitter.Id) onFinished.Invoke();
            else if (news is ConnectedEvent found && (found.Restarted || !begun)) Begin();
        }
    }
}
