using System;
using UnityEngine;
using UnityEngine.Events;

namespace Beatwell
{
    /// <summary>
    /// Says which server the game uses, and raises its events on the main thread. The server and its sound outlast
    /// the scene, and the first of these components to be enabled chooses it.
    /// </summary>
    [AddComponentMenu("Audio/Beatwell")]
    [DefaultExecutionOrder(-100)] // so that Client is there in other scripts' OnEnable and Start
    public sealed class BeatwellBehaviour : MonoBehaviour
    {
        [Tooltip("A folder from `beatwell package`, in StreamingAssets, to launch. Leave it empty to use the host and port.")]
        public string serverFolder = "";

        [Tooltip("In the editor, your own Beatwell plays the project in this folder, so that a saved sound is heard at once.")]
        public string projectFolder = "";

        [Tooltip("The `beatwell` command that plays it: a name on the PATH, or a path such as .venv/bin/beatwell.")]
        public string command = "beatwell";

        [Tooltip("More flags of `beatwell serve`, for a server that is launched.")]
        public string[] serverFlags = new string[0];

        public string host = "127.0.0.1";
        public int port = 9000;

        [Tooltip("Events are raised this long before they are heard.")]
        public float aheadSeconds;

        [Tooltip("For emitters and ears: the game is in the x-y plane, and ahead is up the screen.")]
        public bool is2D;

        [Tooltip("How many of the project's units of distance one of Unity's is.")]
        public float units = 1;

        [Tooltip("All sound and the beat wait while the game is paused, in the background, or has AudioListener.pause on.")]
        public bool pausesWithGame = true;

        [Tooltip("The server answers. True if it has restarted. It has been given the game's state.")]
        public UnityEvent<bool> onConnected = new UnityEvent<bool>();
        public UnityEvent onDisconnected = new UnityEvent();

        [Tooltip("The launched server did not start, or keeps dying. The text says why.")]
        public UnityEvent<string> onServerFailed = new UnityEvent<string>();
        public UnityEvent<int> onBeat = new UnityEvent<int>();
        public UnityEvent<int> onBar = new UnityEvent<int>();
        public UnityEvent<string> onSection = new UnityEvent<string>();
        public UnityEvent<string> onEmitterFinished = new UnityEvent<string>();
        public UnityEvent<LineEvent> onLine = new UnityEvent<LineEvent>();
        public UnityEvent<MissEvent> onMiss = new UnityEvent<MissEvent>();
        public UnityEvent<string> onTerrain = new UnityEvent<string>();
        public UnityEvent<string> onSound = new UnityEvent<string>();
        public UnityEvent onEnd = new UnityEvent();

        BeatwellHost shared;
        bool hasConnected;

        /// <summary>Every event, with all its values.</summary>
        public event Action<BeatwellEvent> Heard;

        /// <summary>The client is about to be disposed of, so this is the last chance to send anything.</summary>
        public event Action Closing;

        /// <summary>The game's one client. It takes commands at once, even while its server is starting.</summary>
        public BeatwellClient Client => shared != null ? shared.Client : null;

        Axes Axes => new Axes { Is2D = is2D, Units = units };

        /// <summary>Where a thing is on the server's axes, of which y is ahead and z is up.</summary>
        public Vector3 PlaceOf(Transform thing) => Axes.PlaceOf(thing.position);

        /// <summary>Opens the console of a server that has one, as the editor's does.</summary>
        [ContextMenu("Open the console")]
        public void OpenConsole()
        {
            if (Client != null && Client.Port > 0) Application.OpenURL($"http://{host}:{Client.Port}/");
            else Debug.LogWarning("Beatwell: the console opens while the game plays", this);
        }

        void OnEnable()
        {
            shared = BeatwellHost.For(this);
            shared.Heard += Raise;
            shared.Closing += OnClosing;
            hasConnected = false;
            ShareSettings();
        }

        void OnDisable()
        {
            shared.Heard -= Raise;
            shared.Closing -= OnClosing;
        }

        void Update()
        {
            if (shared == null) return;
            ShareSettings();
            var wasConnected = Client.Connected;
            shared.RaiseEvents();
            if (hasConnected || !wasConnected) return;
            hasConnected = true;
            onConnected.Invoke(false); // the server was found in an earlier scene
        }

        void ShareSettings()
        {
            shared.Axes = Axes;
            shared.AheadSeconds = aheadSeconds;
            shared.PausesWithGame = pausesWithGame;
        }

        void OnClosing() => Closing?.Invoke();

        void Raise(BeatwellEvent news)
        {
            hasConnected |= news is ConnectedEvent;
            if (news is BeatEvent beat) onBeat.Invoke(beat.Beat);
            else if (news is BarEvent bar) onBar.Invoke(bar.Bar);
            else if (news is SectionEvent section) onSection.Invoke(section.Name);
            else if (news is EmitterEvent emitter) onEmitterFinished.Invoke(emitter.Id);
            else if (news is LineEvent line) onLine.Invoke(line);
            else if (news is MissEvent miss) onMiss.Invoke(miss);
            else if (news is TerrainEvent terrain) onTerrain.Invoke(terrain.Name);
            else if (news is SoundEvent sound) onSound.Invoke(sound.Name);
            else if (news is EndEvent) onEnd.Invoke();
            else if (news is ConnectedEvent found) onConnected.Invoke(found.Restarted);
            else if (news is ServerFailedEvent failed) onServerFailed.Invoke(failed.Text);
            else if (news is DisconnectedEvent) onDisconnected.Invoke();
            Heard?.Invoke(news);
        }
    }
}
