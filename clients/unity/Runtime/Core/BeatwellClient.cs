using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Threading.Tasks;

namespace Beatwell
{
    /// <summary>
    /// Commands and queries, with a beat clock and events that a background thread keeps fresh. It may be made
    /// before the server is up, and outlives a restart. Either way it gives the server the game's state, such
    /// as volumes, loops and the track at its beat. A query's task fails with a
    /// <see cref="ServerException"/> if it is refused, and a <see cref="NoServerException"/> after the timeout.
    /// </summary>
    public sealed class BeatwellClient : Commands, IDisposable
    {
        const double TicksPerBeat = 24;
        const double TickSlack = 1e-4; // a float32 fraction can fall a hair short of its tick
        const double ChartBeats = 16; // the most that the server gives at once
        const double SteppedTimeoutSeconds = 30;
        const double StepPieceSeconds = 0.25; // an event that a timer causes is timed no finer
        const double SteppedSlackSeconds = 1e-4; // so that rounding cannot hold back an event on the very end of a step

        readonly double timeoutSeconds;
        readonly Listener listener;
        // Each query has a socket of its own, so this number tells the judge whose it is.
        readonly int player = 1 + (Guid.NewGuid().GetHashCode() & 0x7FFFFF);
        readonly Launcher launcher;
        // Where the server listens, which for a launched one is known once it is ready.
        readonly TaskCompletionSource<IPEndPoint> server =
            new TaskCompletionSource<IPEndPoint>(TaskCreationOptions.RunContinuationsAsynchronously);
        int tickingRestarts = -1, tickingRun;
        long nextTick;
        double frameTime = double.NaN;

        public BeatwellClient(int port = 9000, string host = "127.0.0.1", double timeoutSeconds = 2)
            : this(port, host, timeoutSeconds, false)
        {
        }

        BeatwellClient(int port, string host, double timeoutSeconds, bool isStepped)
        {
            this.timeoutSeconds = timeoutSeconds;
            listener = new Listener(timeoutSeconds, isStepped);
            Follow(Wire.Resolve(host, port));
        }

        BeatwellClient(string program, string[] flags, bool isStepped = false)
        {
            timeoutSeconds = isStepped ? SteppedTimeoutSeconds : 2;
            listener = new Listener(timeoutSeconds, isStepped) { Outbox = { IsStarting = true } };
            Action died = () => { lock (Outbox) Outbox.IsStarting = true; };
            launcher = new Launcher(program, flags, port => Follow(new IPEndPoint(IPAddress.Loopback, port)), died, Fail);
        }

        /// <summary>
        /// Starts the server in a folder from <c>beatwell package</c> on a free port, and gives a client once it is
        /// ready. Throws a <see cref="NoServerException"/> that says why, if it fails. The flags are those of
        /// <c>beatwell serve</c>. It is started again if it dies, and ends with the client or the game.
        /// </summary>
        public static BeatwellClient Launch(string server, params string[] flags) =>
            LaunchAsync(server, flags).GetAwaiter().GetResult();

        /// <summary>As <see cref="Launch"/>, without holding up the caller.</summary>
        public static async Task<BeatwellClient> LaunchAsync(string server, params string[] flags)
        {
            var client = LaunchInBackground(server, flags);
            await client.server.Task.ConfigureAwait(false);
            return client;
        }

        /// <summary>
        /// As <see cref="Launch"/>, but gives the client at once. The server gets the game's state when it is ready,
        /// and queries wait until then. A failure comes as a <see cref="ServerFailedEvent"/>.
        /// </summary>
        public static BeatwellClient LaunchInBackground(string server, params string[] flags) =>
            new BeatwellClient(ServerProcess.ProgramIn(server), flags);

        /// <summary>
        /// As <see cref="LaunchInBackground"/>, for a developer: it runs their own <see cref="Command"/> on a
        /// project's folder, with the console.
        /// </summary>
        public static BeatwellClient LaunchProject(string folder, params string[] flags) =>
            new BeatwellClient(InstalledCommand, new[] { "--http", "--project", folder }.Concat(flags).ToArray());

        /// <summary>
        /// For a test: a client of a server with <c>--output stepped</c>. Its time begins at 0, and moves only in
        /// <see cref="StepAsync"/>. Its beat and its events are exact.
        /// </summary>
        public static BeatwellClient Stepped(int port = 9000, string host = "127.0.0.1") =>
            new BeatwellClient(port, host, SteppedTimeoutSeconds, true);

        /// <summary>The same with a server of its own, found as by <see cref="LaunchProject"/>. It waits until that is ready.</summary>
        public static BeatwellClient LaunchStepped(string folder, params string[] flags)
        {
            flags = new[] { "--output", "stepped", "--project", folder }.Concat(flags).ToArray();
            var client = new BeatwellClient(InstalledCommand, flags, true);
            client.server.Task.GetAwaiter().GetResult();
            return client;
        }

        /// <summary>The developer's own command: a name on the PATH, or a path. BEATWELL_COMMAND overrides it.</summary>
        public static string Command { get; set; } = "beatwell";

        static string InstalledCommand
        {
            get
            {
                var own = Environment.GetEnvironmentVariable("BEATWELL_COMMAND");
                return string.IsNullOrEmpty(own) ? Command : own;
            }
        }

        /// <summary>The server's port, or 0 until a launched one is ready.</summary>
        public int Port => server.Task.Status == TaskStatus.RanToCompletion ? server.Task.Result.Port : 0;

        /// <summary>Whether a server that comes late or restarts is given the game's state.</summary>
        public bool Restores
        {
            get { lock (Outbox) return Outbox.Restores; }
            set { lock (Outbox) Outbox.Restores = value; }
        }

        /// <summary>Holds all sound and the beat, as while the game is in the background. Its own pauses stay.</summary>
        public bool Suspended
        {
            get { lock (Outbox) return Outbox.IsSuspended; }
            set { Outbox.Suspend(value); }
        }

        /// <summary>Whether the game has placed the listener with <see cref="Commands.MoveListener"/>.</summary>
        public bool HasMovedListener { get; private set; }

        /// <summary>When the open frame began, which saves each emitter a look at the clock. Otherwise now.</summary>
        internal double FrameTime => double.IsNaN(frameTime) ? Now : frameTime;

        internal Outbox Outbox => listener.Outbox;

        /// <summary>Whether the server has answered within the timeout.</summary>
        public bool Connected => listener.Connected;

        /// <summary>The time in seconds, on the clock of each event's HeardAt.</summary>
        public double Now => listener.Now;

        /// <summary>The heard beat with its tempo, state and run. Only a stepped client waits for the network.</summary>
        public Position Position
        {
            get
            {
                if (listener.IsStepped) return CatchUp();
                var clock = listener.Clock;
                lock (listener) return new Position(clock.Beat(Now), clock.Bpm, clock.State, clock.Run);
            }
        }

        /// <summary>The heard beat: smooth, and never backwards within a run. It runs on if the server goes.</summary>
        public double Beat => Position.Beat;

        double OneWaySeconds
        {
            get { lock (listener) return listener.Clock.OneWaySeconds; }
        }

        public override void Send(string address, params object[] args)
        {
            HasMovedListener |= address == "/listener";
            Outbox.Send(address, args);
        }

        /// <summary>The commands from here to <see cref="EndFrame"/> go as one bundle, with places before plays.</summary>
        public void BeginFrame()
        {
            frameTime = Now;
            Outbox.BeginFrame();
        }

        public void EndFrame()
        {
            frameTime = double.NaN;
            Outbox.EndFrame();
        }

        /// <summary>Sends the frame's commands so far, without waiting for its end, as before a long load.</summary>
        public void Flush() => Outbox.Flush();

        /// <summary>Collects commands that act together: now, or so as to be heard at a time.</summary>
        public void Bundle(Action<Commands> collect, DateTimeOffset? heardAt = null)
        {
            var commands = new List<KeyValuePair<string, object[]>>();
            collect(new Routed((address, args) => commands.Add(new KeyValuePair<string, object[]>(address, args))));
            Outbox.SendBundle(commands, heardAt);
        }

        /// <summary>
        /// The beat of each 1/24-beat step that has come since the last call, to step a simulation by. Within a
        /// run none is skipped or repeated. A start or a seek begins again from its own beat.
        /// </summary>
        public IEnumerable<double> Ticks()
        {
            Position heard, first;
            int restarts;
            int? endingRun;
            double endTick;
            lock (listener)
            {
                heard = Position;
                first = listener.RunStart?.Run == heard.Run ? listener.RunStart.Value : heard;
                restarts = listener.Restarts;
                endingRun = listener.EndingRun;
                endTick = listener.EndBeat * TicksPerBeat - TickSlack;
            }
            if (restarts != tickingRestarts || heard.Run != tickingRun)
            {
                if (restarts == tickingRestarts && endingRun == tickingRun)
                    while (nextTick < endTick) yield return nextTick++ / TicksPerBeat;
                if (heard.State == TransportState.Stopped) yield break;
                tickingRestarts = restarts;
                tickingRun = heard.Run;
                nextTick = (long)Math.Ceiling(first.Beat * TicksPerBeat - TickSlack);
            }
            var heardTick = heard.Beat * TicksPerBeat + TickSlack;
            var until = endingRun == tickingRun ? Math.Min(heardTick, endTick) : heardTick;
            while (nextTick < until) yield return nextTick++ / TicksPerBeat;
        }

        /// <summary>The events heard since the last call, in order, and those due within the given time.</summary>
        public BeatwellEvent[] Events(double aheadSeconds = 0)
        {
            BeatwellEvent[] events;
            if (listener.IsStepped)
            {
                CatchUp();
                aheadSeconds += SteppedSlackSeconds;
            }
            lock (listener) events = listener.Agenda.Take(Now + aheadSeconds);
            lock (Outbox)
            {
                foreach (var news in events)
                    if (news is EmitterEvent) Outbox.State.OnFinished(((EmitterEvent)news).Id);
                if (!listener.IsLost || Outbox.IsStarting) return events;
                var ids = Outbox.State.GiveUp();
                if (ids.Length == 0) return events;
                return events.Concat(ids.Select(id => new EmitterEvent { Id = id, HeardAt = Now })).ToArray();
            }
        }

        /// <summary>A tap to a calibration click. After enough comes a CalibratedEvent or an ErrorEvent.</summary>
        public void Tap(double ageSeconds = 0) => Send("/calibrate/tap", ageSeconds + OneWaySeconds);

        /// <summary>Ends once connected.</summary>
        public async Task WaitForServerAsync(double? timeoutSeconds = null)
        {
            await server.Task.ConfigureAwait(false);
            await Task.Run(() => listener.CatchUp(timeoutSeconds ?? this.timeoutSeconds)).ConfigureAwait(false);
        }

        /// <summary>Ends once every command so far is applied, and shows in Position and Events.</summary>
        public async Task SyncAsync()
        {
            await Ask("/synced,i", "/sync").ConfigureAwait(false);
            await WaitForServerAsync().ConfigureAwait(false);
        }

        /// <summary>The heard beat, straight from the server.</summary>
        public async Task<Position> PollAsync() =>
            (await Ask("/beat,iiffii", "/beat/poll").ConfigureAwait(false)).Last().Position(1);

        /// <summary>Judges a press against the nearest multiple of the grid, or with 0 the nearest lead note.</summary>
        public Task<Judgement> HitAsync(double ageSeconds = 0, double gridBeats = 1) =>
            Judged("/hit", 0, ageSeconds + OneWaySeconds, gridBeats);

        /// <summary>Takes the earliest unhit note of that part and pitch or lane, or with -1 of any.</summary>
        public Task<Judgement> HitNoteAsync(Name part, int midi = -1, double ageSeconds = 0) =>
            Judged("/hit/note", part, midi, 0, ageSeconds + OneWaySeconds, 0, player);

        /// <summary>Judges the end of the note that is held there.</summary>
        public Task<Judgement> HitReleaseAsync(Name part, int midi = -1, double ageSeconds = 0) =>
            Judged("/hit/release", part, midi, 0, ageSeconds + OneWaySeconds, 0, player);

        /// <summary>While on, each note of that part that is let pass is a miss in the score, and a MissEvent.</summary>
        public void Judge(Name part, bool on = true) => Send("/judge", part, on, 0, player);

        /// <summary>The run so far, as JSON text: grades, streak, best_streak, mean_ms, spread_ms and more.</summary>
        public async Task<string> ScoreAsync() =>
            (await Ask("/score/json,s", "/score", 0, player).ConfigureAwait(false)).Last().Text(0);

        /// <summary>The server's status, as JSON text.</summary>
        public async Task<string> StatusAsync() =>
            (await Ask("/status/json,s", "/status").ConfigureAwait(false)).Last().Text(0);

        public async Task<Identity> IdentifyAsync()
        {
            var reply = (await Ask("/identity,is", "/identify").ConfigureAwait(false)).Last();
            return new Identity { Instance = reply.Int(0), Version = reply.Text(1) };
        }

        /// <summary>Each name with its id, for a kind that /list takes, such as "sounds" or "buses".</summary>
        public async Task<Dictionary<string, int?>> NamesAsync(string kind)
        {
            const int pageItems = 128;
            var names = new Dictionary<string, int?>();
            for (var first = 0; ; first += pageItems)
            {
                var replies = await Ask("/listed/end,i", "/list/page", kind, first).ConfigureAwait(false);
                var items = replies.Where(reply => reply.Shape == "/listed/item,is").ToList();
                foreach (var item in items)
                    names[item.Text(1)] = item.Int(0) < 0 ? (int?)null : item.Int(0);
                if (items.Count < pageItems)
                    return names;
            }
        }

        public async Task<Track> TrackAsync(Name name)
        {
            var replies = await Ask("/track/end,i", "/track", name).ConfigureAwait(false);
            var info = replies.First(reply => reply.Shape == "/track/info,ifiiffs");
            var song = replies.FirstOrDefault(reply => reply.Shape == "/track/song,ffffs");
            return new Track
            {
                Id = info.Int(0),
                Bpm = info.Number(1),
                Bars = info.Int(2),
                RootMidi = info.Int(3),
                Easiest = info.Number(4),
                Hardest = info.Number(5),
                Name = info.Text(6),
                Zones = replies.Where(reply => reply.Shape == "/track/zone,ifs")
                    .Select(zone => new Zone(zone.Beat(0), zone.Text(2))).ToList(),
                Seconds = song?.Number(0) ?? 0,
                OffsetSeconds = song?.Number(1) ?? 0,
                PreviewSeconds = song?.Number(2) ?? 0,
                PreviewBeat = song?.Number(3) ?? 0,
                Title = song?.Text(4) ?? "",
                Artist = replies.FirstOrDefault(reply => reply.Shape == "/track/artist,s")?.Text(0) ?? "",
                Parts = replies.Where(reply => reply.Shape == "/track/part,iiis").Select(part => new Part
                {
                    Level = part.Int(0),
                    Lanes = part.Int(1),
                    Notes = part.Int(2),
                    Name = part.Text(3),
                }).ToList(),
            };
        }

        public async Task<TrackMap> TrackMapAsync(Name name) =>
            new TrackMap(await Ask("/map/end,iif", "/track/map", name).ConfigureAwait(false));

        /// <summary>The notes up to but not including toBeat. With no track, those about to be played.</summary>
        public async Task<List<Note>> ChartAsync(double fromBeat, double toBeat, Name track = default(Name))
        {
            var notes = new List<Note>();
            do
            {
                var until = Math.Min(fromBeat + ChartBeats, toBeat);
                var asking = Ask("/chart/end,i", "/chart", fromBeat, until, track.Value ?? 0);
                var replies = await asking.ConfigureAwait(false);
                notes.AddRange(replies.Where(reply => reply.Shape == "/chart/note,ififs").Select(note => new Note
                {
                    Beat = note.Beat(0),
                    Midi = note.Int(2),
                    LengthBeats = note.Number(3),
                    Part = note.Text(4),
                }));
                fromBeat = until;
            } while (fromBeat < toBeat);
            return notes;
        }

        /// <summary>
        /// Moves time on, in a server with <c>--output stepped</c>. For a stepped client it fails with a
        /// <see cref="ServerException"/> if any command has been refused since the last step.
        /// </summary>
        public Task StepAsync(double seconds) => listener.IsStepped ? StepInPieces(seconds) : Step(seconds);

        public void Dispose()
        {
            Flush();
            launcher?.Dispose();
            listener.Dispose();
        }

        Task Step(double seconds) => Ask(timeoutSeconds + Math.Max(0, seconds), "/stepped,i", "/step", seconds);

        async Task StepInPieces(double seconds)
        {
            if (!(seconds >= 0) || double.IsInfinity(seconds))
                throw new ArgumentOutOfRangeException(nameof(seconds), $"time moves by 0 seconds or more, not {seconds}");
            CatchUp(); // the events of the commands so far count from before the step
            for (var left = seconds; left > 0; left -= StepPieceSeconds)
            {
                var piece = Math.Min(left, StepPieceSeconds);
                listener.SteppedSeconds += piece;
                await Step(piece).ConfigureAwait(false);
                CatchUp();
            }
            var refusals = string.Join("\n", listener.Refusals);
            listener.Refusals.Clear();
            if (refusals != "") throw new ServerException(refusals);
        }

        // For a stepped client: takes in all that the commands so far have caused.
        Position CatchUp()
        {
            Flush();
            listener.CatchUp(timeoutSeconds);
            return listener.Polled;
        }

        void Follow(IPEndPoint where)
        {
            listener.Follow(where);
            server.SetResult(where);
        }

        void Fail(string text)
        {
            lock (Outbox) Outbox.IsStarting = false;
            listener.IsLost = true;
            lock (listener) listener.Agenda.Add(new ServerFailedEvent { Text = text, HeardAt = Now });
            server.TrySetException(new NoServerException(text));
        }

        async Task<Judgement> Judged(string address, params object[] args)
        {
            var reply = (await Ask("/judged,iiffs", address, args).ConfigureAwait(false)).Last();
            return new Judgement { Beat = reply.Beat(1), ErrorMs = reply.Number(3), Grade = reply.Text(4) };
        }

        Task<List<Message>> Ask(string shape, string address, params object[] args) =>
            Ask(timeoutSeconds, shape, address, args);

        async Task<List<Message>> Ask(double patienceSeconds, string shape, string address, params object[] args)
        {
            var where = await server.Task.ConfigureAwait(false);
            Flush(); // a query sees the commands before it, even in the middle of a frame
            return await Query.Ask(where, patienceSeconds, shape, address, args).ConfigureAwait(false);
        }
    }
}
