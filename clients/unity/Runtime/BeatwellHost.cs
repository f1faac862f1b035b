using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;

namespace Beatwell
{
    /// <summary>
    /// Holds the one client for the life of the game, through every change of scene. It follows the components,
    /// sends each frame's commands together, and pauses the sound with the game. The first component makes it.
    /// </summary>
    [AddComponentMenu("")]
    [DefaultExecutionOrder(32000)] // so that its LateUpdate ends the frame
    public sealed class BeatwellHost : MonoBehaviour
    {
        const string Package = "beatwell";
        const double SweepSeconds = 0.031; // places are read no more often than an Emitter sends them
        const int SurveyedAFrame = 16; // so many emitters are looked up among the areas in one frame, by turns

        static BeatwellHost instance;

        internal readonly List<BeatwellEmitter> Emitters = new List<BeatwellEmitter>();
        internal readonly Dictionary<string, BeatwellEmitter> EmittersById = new Dictionary<string, BeatwellEmitter>();
        internal readonly List<BeatwellEars> Listeners = new List<BeatwellEars>();
        internal readonly Rooms Rooms = new Rooms();
        internal Axes Axes = new Axes { Units = 1 };
        internal float AheadSeconds;
        internal bool PausesWithGame = true;
        internal bool ListenerJumps;
        /// <summary>The launched server has neither answered nor failed yet.</summary>
        internal bool AwaitsServer;

        Ears ears;
        Transform lastListener;
        bool isAppPaused, isLaunched;
        int turn;
        double frameAt, sweptAt = double.NegativeInfinity;

        /// <summary>The host. With no Beatwell component, it launches StreamingAssets/beatwell or follows port 9000.</summary>
        public static BeatwellHost Instance => instance != null ? instance : For(null);

        public BeatwellClient Client { get; private set; }

        /// <summary>Every event, on the main thread.</summary>
        public event Action<BeatwellEvent> Heard;

        /// <summary>The client is about to be disposed of, so this is the last chance to send anything.</summary>
        public event Action Closing;

        /// <summary>The first Beatwell component of the game chooses the server.</summary>
        internal static BeatwellHost For(BeatwellBehaviour settings)
        {
            if (instance != null) return instance;
            var holder = new GameObject("Beatwell");
            DontDestroyOnLoad(holder);
            instance = holder.AddComponent<BeatwellHost>();
            instance.Connect(settings);
            return instance;
        }

        /// <summary>Raises the events that have been heard since the last call.</summary>
        internal void RaiseEvents()
        {
            foreach (var news in Client.Events(AheadSeconds))
            {
                AwaitsServer &= !(news is ConnectedEvent || news is ServerFailedEvent);
                BeatwellEmitter emitter;
                if (news is EmitterEvent ended && EmittersById.TryGetValue(ended.Id, out emitter)) emitter.End(ended);
                else if (news is ServerFailedEvent failed) Debug.LogWarning($"Beatwell: {failed.Text}", this);
                else if (news is ErrorEvent error) Debug.LogWarning($"Beatwell: {error.Text}", this);
                else if (news is DisconnectedEvent && !isLaunched)
                    Debug.LogWarning($"Beatwell: no answer at port {Client.Port}: is `beatwell serve` running?", this);
                Heard?.Invoke(news);
            }
        }

        void Connect(BeatwellBehaviour settings)
        {
            var package = Path.Combine(Application.streamingAssetsPath, settings != null ? settings.serverFolder : Package);
            var flags = settings != null ? settings.serverFlags : new string[0];
            isLaunched = settings != null ? !string.IsNullOrEmpty(settings.serverFolder) : Directory.Exists(package);
            if (settings != null && Application.isEditor && !string.IsNullOrEmpty(settings.projectFolder))
            {
                isLaunched = true;
                BeatwellClient.Command = settings.command;
                Client = BeatwellClient.LaunchProject(Path.GetFullPath(settings.projectFolder), flags);
            }
            else if (isLaunched) Client = BeatwellClient.LaunchInBackground(package, flags);
            else Client = settings != null ? new BeatwellClient(settings.port, settings.host) : new BeatwellClient();
            AwaitsServer = isLaunched;
            ears = new Ears(Client);
            Client.BeginFrame();
#if UNITY_EDITOR
            UnityEditor.EditorApplication.pauseStateChanged += OnEditorPause;
#endif
        }

        void Update() => RaiseEvents();

        void LateUpdate()
        {
            FollowListener();
            var isSweep = frameAt - sweptAt >= SweepSeconds;
            if (isSweep) sweptAt = frameAt;
            for (var index = 0; index < Emitters.Count; index++) Emitters[index].Follow(isSweep);
            for (var count = Rooms.IsUsed ? Math.Min(SurveyedAFrame, Emitters.Count) : 0; count > 0; count--)
                Emitters[turn = (turn + 1) % Emitters.Count].FindRoom();
            FollowPause();
            Client.EndFrame();
            frameAt = Client.Now;
            Client.BeginFrame();
        }

        // Unity also calls this when a game that does not run in the background loses the focus.
        void OnApplicationPause(bool paused)
        {
            isAppPaused = paused;
            FollowPause();
        }

        void OnApplicationFocus(bool focused)
        {
            if (!Application.runInBackground) OnApplicationPause(!focused);
        }

        void OnDestroy()
        {
#if UNITY_EDITOR
            UnityEditor.EditorApplication.pauseStateChanged -= OnEditorPause;
#endif
            Closing?.Invoke();
            foreach (var emitter in Emitters.ToArray()) emitter.Leave();
            Client.Suspended = false; // a server that is only followed outlives the game
            Client.Dispose();
            instance = null;
        }

#if UNITY_EDITOR
        void OnEditorPause(UnityEditor.PauseState state)
        {
            OnApplicationPause(state == UnityEditor.PauseState.Paused);
        }
#endif

        void FollowPause()
        {
            if (Client != null) Client.Suspended = PausesWithGame && (isAppPaused || AudioListener.pause);
        }

        void FollowListener()
        {
            var own = Listeners.Count > 0 ? Listeners[Listeners.Count - 1] : null;
            var wantsCamera = own == null && !Client.HasMovedListener && (Emitters.Count > 0 || Rooms.IsUsed);
            var eye = wantsCamera ? Camera.main : null;
            var listener = own != null ? own.transform : eye != null ? eye.transform : null;
            Rooms.PlaceListener(listener, Client);
            if (listener == null) return;
            var place = Axes.PlaceOf(listener.position);
            var angles = own == null || own.turns ? Axes.AnglesOf(listener) : new Vector3(0, 0, 0);
            if (ListenerJumps || listener != lastListener) ears.Jump(place.x, place.y, place.z);
            ears.Follow(place.x, place.y, place.z, angles.x, angles.y, angles.z);
            lastListener = listener;
            ListenerJumps = false;
        }
    }
}
