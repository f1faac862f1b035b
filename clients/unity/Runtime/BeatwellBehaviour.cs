using System;
using UnityEngine;
using UnityEngine.Events;

namespace Beatwell
{
    /// <summary>Holds a client while it is enabled, and raises its events on the main thread.</summary>
    [AddComponentMenu("Audio/Beatwell")]
    [DefaultExecutionOrder(-100)] // so that Client is there in other scripts' OnEnable and Start
    public sealed class BeatwellBehaviour : MonoBehaviour
    {
        public string host = "127.0.0.1";
        public int port = 9000;

        [Tooltip("Events are raised this long before they are heard.")]
        public float aheadSeconds;

        [Tooltip("The server answers. True if it has restarted, and so forgotten what it was told.")]
        public UnityEvent<bool> onConnected = new UnityEvent<bool>();
        public UnityEvent onDisconnected = new UnityEvent();
        public UnityEvent<int> onBeat = new UnityEvent<int>();
        public UnityEvent<int> onBar = new UnityEvent<int>();
        public UnityEvent<string> onSection = new UnityEvent<string>();
        public UnityEvent<string> onEmitterFinished = new UnityEvent<string>();
        public UnityEvent<string> onTerrain = new UnityEvent<string>();
        public UnityEvent<string> onSound = new UnityEvent<string>();
        public UnityEvent onEnd = new UnityEvent();

        /// <summary>Every event, with all its values.</summary>
        public event Action<BeatwellEvent> Heard;

        /// <summary>Null while disabled.</summary>
        public BeatwellClient Client { get; private set; }

        void OnEnable() => Client = new BeatwellClient(port, host);

        void OnDisable()
        {
            Client?.Dispose();
            Client = null;
        }

        void Update()
        {
            if (Client == null) return;
            foreach (var news in Client.Events(aheadSeconds))
            {
                if (news is BeatEvent beat) onBeat.Invoke(beat.Beat);
                else if (news is BarEvent bar) onBar.Invoke(bar.Bar);
                else if (news is SectionEvent section) onSection.Invoke(section.Name);
                else if (news is EmitterEvent emitter) onEmitterFinished.Invoke(emitter.Id);
                else if (news is TerrainEvent terrain) onTerrain.Invoke(terrain.Name);
                else if (news is SoundEvent sound) onSound.Invoke(sound.Name);
                else if (news is EndEvent) onEnd.Invoke();
                else if (news is ConnectedEvent found) onConnected.Invoke(found.Restarted);
                else if (news is ErrorEvent error) Debug.LogWarning($"Beatwell: {error.Text}", this);
                else if (news is DisconnectedEvent)
                {
                    Debug.LogWarning($"Beatwell: no answer at {host} port {port}: is `beatwell serve` running?", this);
                    onDisconnected.Invoke();
                }
                Heard?.Invoke(news);
            }
        }
    }
}
