using System;
using System.IO;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Events;

namespace Beatwell
{
    /// <summary>Holds a client while it is enabled, and raises its events on the main thread.</summary>
    [AddComponentMenu("Audio/Beatwell")]
    [DefaultExecutionOrder(-100)] // so that Client is there in other scripts' OnEnable and Start
    public sealed class BeatwellBehaviour : MonoBehaviour
    {
        [Tooltip("A folder from `beatwell package`, in StreamingAssets, to launch. Leave it empty to use the host and port.")]
        public string serverFolder = "";

        public string host = "127.0.0.1";
        public int port = 9000;

        [Tooltip("Events are raised this long before they are heard.")]
        public float aheadSeconds;

        [Tooltip("For emitters and ears: the game is in the x-y plane, and ahead is up the screen.")]
        public bool is2D;

        [Tooltip("How many of the project's units of distance one of Unity's is.")]
        public float units = 1;

        [Tooltip("The server answers. True if it has restarted, and so forgotten what it was told.")]
        public UnityEvent<bool> onConnected = new UnityEvent<bool>();
        public UnityEvent onDisconnected = new UnityEvent();

        [Tooltip("The launched server did not start, or keeps dying. The text says why.")]
        public UnityEvent<string> onServerFailed = new UnityEvent<string>();
        public UnityEvent<int> onBeat = new UnityEvent<int>();
        public UnityEvent<int> onBar = new UnityEvent<int>();
        public UnityEvent<string> onSection = new UnityEvent<string>();
        public UnityEvent<string> onEmitterFinished = new UnityEvent<string>();
        public UnityEvent<string> onTerrain = new UnityEvent<string>();
        public UnityEvent<string> onSound = new UnityEvent<string>();
        public UnityEvent onEnd = new UnityEvent();

        /// <summary>Every event, with all its values.</summary>
        public event Action<BeatwellEvent> Heard;

        /// <summary>Null while disabled, and until a launched server is ready.</summary>
        public BeatwellClient Client { get; private set; }

        /// <summary>The client is about to be disposed of, so this is the last chance to send anything.</summary>
        public event Action Closing;

        Task<BeatwellClient> launching;

        /// <summary>Where a thing is on the server's axes, of which y is ahead and z is up.</summary>
        public Vector3 PlaceOf(Transform thing)
        {
            var place = thing.position;
            return (is2D ? new Vector3(place.x, place.y, 0) : new Vector3(place.x, place.z, place.y)) * units;
        }

        void OnEnable()
        {
            if (string.IsNullOrEmpty(serverFolder)) Client = new BeatwellClient(port, host);
            else launching = BeatwellClient.LaunchAsync(Path.Combine(Application.streamingAssetsPath, serverFolder));
        }

        void OnDisable()
        {
            launching?.ContinueWith(done => done.Result.Dispose(), TaskContinuationOptions.OnlyOnRanToCompletion);
            launching = null;
            Closing?.Invoke();
            Client?.Dispose();
            Client = null;
        }

        void Update()
        {
            if (launching != null && launching.IsCompleted)
            {
                var done = launching;
                launching = null;
                if (done.IsFaulted) Fail(done.Exception.GetBaseException().Message);
                else Client = done.Result;
            }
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
                else if (news is ServerFailedEvent failed) Fail(failed.Text);
                else if (news is ErrorEvent error) Debug.LogWarning($"Beatwell: {error.Text}", this);
                else if (news is DisconnectedEvent)
                {
                    if (string.IsNullOrEmpty(serverFolder))
                        Debug.LogWarning($"Beatwell: no answer at {host} port {port}: is `beatwell serve` running?", this);
                    onDisconnected.Invoke();
                }
                Heard?.Invoke(news);
            }
        }

        void Fail(string text)
        {
            Debug.LogWarning($"Beatwell: {text}", this);
            onServerFailed.Invoke(text);
        }
    }
}
