using System;
using System.Collections.Generic;
using System.Net;
using System.Threading;

namespace Beatwell
{
    /// <summary>
    /// Follows one server on a thread: polls it, stays subscribed, and notices when it goes or restarts.
    /// A stepped one has no thread, and takes messages in only when it is told to catch up.
    /// Lock it to touch Clock, Agenda, RunStart, EndingRun, EndBeat or Restarts.
    /// </summary>
    internal sealed class Listener : IDisposable
    {
        const double PollSeconds = 0.05;
        const int PollsPerSubscribe = 20;
        const int PollsRemembered = 64;
        const int Tokens = 1 << 24;
        const double SchedulingDoubtSeconds = 0.01; // a busy game can keep the thread waiting about so long

        public readonly BeatClock Clock = new BeatClock();
        public readonly Agenda Agenda = new Agenda();
        public readonly Outbox Outbox;
        /// <summary>Null until there is a server to follow.</summary>
        public volatile Wire Wire;
        public volatile bool Connected;
        /// <summary>The server has not answered within the timeout, or its launch has failed.</summary>
        public volatile bool IsLost;
        public Position? RunStart;
        /// <summary>The run that ends by itself, as at the end of a loop, on EndBeat.</summary>
        public int? EndingRun;
        public double EndBeat;
        public int Restarts;
        public readonly bool IsStepped;
        /// <summary>Of a stepped server: the time that it has been moved by, and its last answer, which is exact.</summary>
        public double SteppedSeconds;
        public Position Polled;
        /// <summary>What a stepped server has refused since the last step.</summary>
        public readonly List<string> Refusals = new List<string>();

        readonly Thread thread;
        readonly int patiencePolls;
        readonly Dictionary<int, double> sentAt = new Dictionary<int, double>();
        volatile bool closing;
        double freshAt = double.NegativeInfinity;
        int? instance;
        int token, unanswered;

        public Listener(double timeoutSeconds, bool isStepped)
        {
            IsStepped = isStepped;
            patiencePolls = (int)Math.Max(2, Math.Round(timeoutSeconds / PollSeconds));
            thread = new Thread(Listen) { Name = "Beatwell", IsBackground = true };
            Outbox = new Outbox((buffer, first, count) => Wire?.SendPacket(buffer, first, count));
        }

        public double Now => IsStepped ? SteppedSeconds : Wire.Now;

        public void Follow(IPEndPoint server)
        {
            Wire = new Wire(server);
            Wire.Send("/subscribe"); // here and not on the thread, to be ahead of the first command
            Outbox.Restore(false, null);
            if (!IsStepped) thread.Start();
        }

        /// <summary>Blocks until all that the server has sent so far is taken in.</summary>
        public void CatchUp(double patienceSeconds)
        {
            var asked = Wire.Now;
            lock (this)
            {
                if (IsStepped) TakeIn(asked + patienceSeconds);
                while (!IsStepped && freshAt < asked)
                {
                    if (closing || Wire.Now >= asked + patienceSeconds) throw new NoServerException(Wire.Silence);
                    Monitor.Wait(this, TimeSpan.FromSeconds(PollSeconds));
                }
            }
        }

        public void Dispose()
        {
            if (closing) return;
            closing = true;
            if (Wire == null) return;
            if (!IsStepped) thread.Join();
            Wire.Send("/unsubscribe");
            Wire.Dispose();
            Connected = false;
        }

        void Listen()
        {
            while (!closing)
            {
                Poll();
                var deadline = Wire.Now + PollSeconds;
                while (Wire.Now < deadline)
                {
                    var message = Wire.Receive(deadline);
                    var received = Wire.Now;
                    if (message != null) lock (this) Handle(message, received);
                }
                // Counted in polls, so that a game stopped in a debugger does not blame the server.
                if (++unanswered != patiencePolls) continue;
                Connected = false;
                IsLost = true;
                lock (this) Agenda.Add(new DisconnectedEvent { HeardAt = Wire.Now });
            }
        }

        // Up to the answer to a new poll, which comes after all that the server has sent so far.
        void TakeIn(double deadline)
        {
            Poll();
            while (sentAt.ContainsKey(token))
            {
                var message = Wire.Receive(deadline);
                if (message == null) throw new NoServerException(Wire.Silence);
                Handle(message, Now);
            }
        }

        void Poll()
        {
            token = (token + 1) % Tokens;
            if (token % PollsPerSubscribe == 0 || !Connected) Wire.Send("/subscribe");
            sentAt.Remove((token + Tokens - PollsRemembered) % Tokens);
            Wire.Send("/identify"); // first, so that a new server's beat never meets the old clock
            sentAt[token] = Wire.Now;
            Wire.Send("/beat/poll", token);
        }

        void Handle(Message message, double received)
        {
            if (message.Shape == "/identity,is") Meet(message.Int(0), received);
            else if (message.Shape == "/beat,iiffii") Answered(message, received);
            else if (message.Shape == "/event/track,fs") lock (Outbox) Outbox.State.Track = message.Text(1);
            else if (message.Shape == "/event/turn,ifif")
            {
                EndBeat = message.Beat(0);
                EndingRun = message.Int(2);
            }
            else Note(message, received);
        }

        void Meet(int newInstance, double now)
        {
            if (instance != null && instance != newInstance)
            {
                Restarts++;
                var beat = Clock.Beat(now);
                var hadStopped = Clock.State == TransportState.Stopped;
                Clock.Reset();
                RunStart = null;
                EndingRun = null;
                Agenda.ForgetAfter(now);
                Wire.Send("/subscribe");
                Outbox.Restore(true, hadStopped ? (double?)null : beat);
                Connect(true, now);
            }
            instance = newInstance;
        }

        void Answered(Message message, double now)
        {
            double sent;
            if (!sentAt.TryGetValue(message.Int(0), out sent)) return;
            sentAt.Remove(message.Int(0));
            var told = message.Position(1);
            Polled = told;
            if (IsStepped) Clock.Reset();
            Clock.OnPoll(IsStepped ? now : sent, now, told);
            unanswered = 0;
            freshAt = Math.Max(freshAt, sent);
            Monitor.PulseAll(this);
            if (!Connected)
            {
                // A server that answers the very first poll has been there for every command.
                if (message.Int(0) != 1) Outbox.Restore(false, null);
                Connect(false, now);
            }
            lock (Outbox) Outbox.State.OnPoll(sent, told.State == TransportState.Stopped ? double.NegativeInfinity : told.Beat);
        }

        void Connect(bool restarted, double now)
        {
            Agenda.Add(new ConnectedEvent { Restarted = restarted, HeardAt = now });
            IsLost = false;
            Connected = true;
        }

        void Note(Message message, double received)
        {
            var oneWay = Clock.OneWaySeconds;
            var news = BeatwellEvent.Read(message, received - oneWay);
            if (news is TransportEvent transport)
            {
                if (transport.Position.Run > Clock.Run) RunStart = transport.Position;
                Clock.OnTransport(received, transport.Position, message.Number(5));
            }
            if (news is ErrorEvent error)
            {
                Outbox.OnRefusal(error.Text);
                if (IsStepped) Refusals.Add(error.Text);
            }
            if (news != null) Agenda.Add(news, SchedulingDoubtSeconds + 2 * oneWay);
        }
    }
}
