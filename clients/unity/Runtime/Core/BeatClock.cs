using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>
    /// A smooth local copy of the server's heard beat. It is handed every time, in seconds on any one
    /// monotonic clock. Call it from one thread at a time.
    /// </summary>
    /// <remarks>
    /// The server read its beat between a poll's sending and the reply's arrival, so each reply bounds the
    /// time at which beat 0 was heard. The quickest trips out and back pin it from either side.
    /// </remarks>
    public sealed class BeatClock
    {
        const int WindowPolls = 128; // short enough that a crystal 100 ppm off costs a third of a millisecond
        const double Slew = 0.1; // while it catches up, the beat runs this much fast or slow
        const double SnapSeconds = 0.05; // further off than this it skips ahead, or waits
        const double DoubtSeconds = 0.25; // under a stream of tempo changes, a poll is believed this often
        const int MaxPending = 256;
        const int TripsRemembered = 15;

        struct Bound { public double Earliest, Latest; }
        struct Change { public Position To; public double Due; }

        readonly List<Bound> bounds = new List<Bound>(); // on the origin, newest poll first
        readonly Queue<double> roundTrips = new Queue<double>();
        readonly List<Change> pending = new List<Change>(); // by beat
        double origin; // while the beat moves: when beat 0 is heard, at this tempo
        double restingBeat; // otherwise
        double changedAt, polledAt, polledBeat, shown, shownAt;

        public BeatClock()
        {
            Reset();
        }

        public double Bpm { get; private set; }
        public TransportState State { get; private set; }
        public int Run { get; private set; }
        public double OneWaySeconds { get; private set; }

        bool Moving => Moves(State, Bpm);

        // During a stop in the tempo map, the music plays at a tempo of 0.
        static bool Moves(TransportState state, double bpm) => state == TransportState.Playing && bpm > 0;

        /// <summary>Forgets everything, for when the server has restarted.</summary>
        public void Reset()
        {
            SetLine(new Position(), 0);
            Run = -1;
            OneWaySeconds = shown = 0;
            bounds.Clear();
            roundTrips.Clear();
            pending.Clear();
            changedAt = polledAt = shownAt = double.NegativeInfinity;
            polledBeat = double.PositiveInfinity;
        }

        /// <summary>The beat being heard. Within one run it never goes backwards.</summary>
        public double Beat(double now)
        {
            while (pending.Count > 0 && Due(pending[0]) <= now)
            {
                var due = Due(pending[0]);
                Glide(due);
                Apply(pending[0].To, due);
                pending.RemoveAt(0);
            }
            Glide(now);
            return shown;
        }

        /// <summary>Takes a /beat reply.</summary>
        public void OnPoll(double sent, double received, Position told)
        {
            if (sent < polledAt) return; // overtaken by a later poll
            roundTrips.Enqueue(received - sent);
            if (roundTrips.Count > TripsRemembered) roundTrips.Dequeue();
            OneWaySeconds = roundTrips.OrderBy(seconds => seconds).ElementAt(roundTrips.Count / 2) / 2;
            Beat(received);
            var changed = told.Bpm != Bpm || told.State != State || told.Run != Run;
            if (changed)
            {
                // It may have been answered before the last change.
                if (sent < changedAt && (told.Run != Run || sent < polledAt + DoubtSeconds)) return;
                changedAt = received;
            }
            var held = told.Beat == polledBeat; // the server waits while its latency grows
            polledAt = sent;
            polledBeat = told.Beat;
            if (changed || held || !Moving)
            {
                SetLine(told, (sent + received) / 2);
                bounds.Clear();
            }
            if (Moving && !held) Narrow(sent - told.Beat * 60 / Bpm, received - told.Beat * 60 / Bpm);
            if (told.Run != Run) BeginRun(told.Run, received);
        }

        /// <summary>Takes an /event/transport, so that a change is met on time and not a poll later.</summary>
        public void OnTransport(double received, Position told, double delaySeconds)
        {
            Beat(received);
            var due = received - OneWaySeconds + delaySeconds;
            if (told.Run > Run)
            {
                SetLine(told, due);
                bounds.Clear();
                BeginRun(told.Run, received);
            }
            else if (told.Run == Run && due >= polledAt && pending.Count < MaxPending)
            {
                var place = pending.Count(
                    other => other.To.Beat < told.Beat || (other.To.Beat == told.Beat && other.Due <= due));
                pending.Insert(place, new Change { To = told, Due = due });
            }
        }

        double Line(double now) => Moving ? (now - origin) * Bpm / 60 : restingBeat;

        // An event's beat is exact, where its delay is only as good as the network.
        double Due(Change change) => Moving ? origin + change.To.Beat * 60 / Bpm : change.Due;

        void SetLine(Position told, double heardAt)
        {
            Bpm = told.Bpm;
            State = told.State;
            restingBeat = told.Beat;
            if (Moving) origin = heardAt - told.Beat * 60 / Bpm;
        }

        void BeginRun(int run, double now)
        {
            Run = run;
            pending.Clear();
            shown = Line(now);
            shownAt = changedAt = now;
        }

        void Narrow(double earliest, double latest)
        {
            bounds.Insert(0, new Bound { Earliest = earliest, Latest = latest });
            var kept = 0;
            foreach (var bound in bounds)
            {
                // Too old, or the server's clock has moved since.
                if (kept == WindowPolls || bound.Earliest > latest || bound.Latest < earliest) break;
                earliest = Math.Max(earliest, bound.Earliest);
                latest = Math.Min(latest, bound.Latest);
                kept++;
            }
            bounds.RemoveRange(kept, bounds.Count - kept);
            origin = (earliest + latest) / 2;
        }

        void Apply(Position told, double due)
        {
            // The beat is continuous through a tempo change, so what the polls have taught still holds.
            var before = origin;
            SetLine(told, due);
            if (!Moving) bounds.Clear();
            var shift = origin - before;
            for (var i = 0; i < bounds.Count; i++)
                bounds[i] = new Bound { Earliest = bounds[i].Earliest + shift, Latest = bounds[i].Latest + shift };
            changedAt = Math.Max(changedAt, due);
        }

        void Glide(double now)
        {
            if (now < shownAt) return;
            var target = Line(now);
            if (Moving)
            {
                var step = (now - shownAt) * Bpm / 60;
                if (Math.Abs(target - shown - step) <= SnapSeconds * Bpm / 60)
                    target = Math.Min(Math.Max(target, shown + step * (1 - Slew)), shown + step * (1 + Slew));
                if (pending.Count > 0 && !Moves(pending[0].To.State, pending[0].To.Bpm))
                    target = Math.Min(target, pending[0].To.Beat);
            }
            shown = Math.Max(shown, target);
            shownAt = now;
        }
    }
}
