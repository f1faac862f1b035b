using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>Holds events until they are heard, and drops those that the server takes back.</summary>
    /// <remarks>
    /// Times are only as good as the network, and a cancel often falls on the very frame of an event. So an
    /// event too close to call is kept, and its second copy, if the server sends one, is dropped.
    /// </remarks>
    internal sealed class Agenda
    {
        const int MaxEvents = 4096;
        const int TakenRemembered = 16;

        readonly List<BeatwellEvent> waiting = new List<BeatwellEvent>();
        readonly List<BeatwellEvent> taken = new List<BeatwellEvent>(); // the music's, in this run
        List<BeatwellEvent> doubted = new List<BeatwellEvent>();
        CancelEvent cancel;
        int? run;
        double runAt = double.NegativeInfinity;

        public void Add(BeatwellEvent news, double doubtSeconds = 0)
        {
            if (news is CancelEvent)
            {
                Void(news.HeardAt + doubtSeconds, news.HeardAt);
                doubted = taken.Concat(waiting)
                    .Where(e => e.MusicKey != null && (e.HeardAt >= news.HeardAt - doubtSeconds || Doubted(e) != null))
                    .ToList();
                return;
            }
            if (news is TransportEvent transport && transport.Position.Run != run)
            {
                if (run != null) Void(news.HeardAt - doubtSeconds, news.HeardAt);
                BeginRun(transport.Position.Run);
                runAt = news.HeardAt;
            }
            var first = Doubted(news);
            if (first != null)
            {
                doubted.Remove(first);
                if (news is BeatEvent || Math.Abs(first.HeardAt - news.HeardAt) <= 4 * doubtSeconds) return;
            }
            // A second copy replaces the first, even if the cancel was lost.
            if (news is BeatEvent) waiting.RemoveAll(e => e.HeardAt >= runAt && e.MusicKey == news.MusicKey);
            waiting.Insert(waiting.FindLastIndex(e => e.HeardAt <= news.HeardAt) + 1, news);
            if (waiting.Count > MaxEvents) waiting.RemoveAt(0);
        }

        /// <summary>Removes and returns what is heard by then, in order. Most frames make no garbage.</summary>
        public BeatwellEvent[] Take(double until)
        {
            var count = 0;
            while (count < waiting.Count && waiting[count].HeardAt <= until) count++;
            if (count == 0 && cancel == null) return Array.Empty<BeatwellEvent>();
            var due = waiting.GetRange(0, count);
            waiting.RemoveRange(0, count);
            taken.AddRange(due.Where(e => e.MusicKey != null));
            taken.RemoveRange(0, Math.Max(0, taken.Count - TakenRemembered));
            if (cancel != null) due.Insert(0, cancel);
            cancel = null;
            return due.ToArray();
        }

        /// <summary>The server has restarted: what it promised will not sound.</summary>
        public void ForgetAfter(double now)
        {
            waiting.RemoveAll(e => e.HeardAt > now);
            BeginRun(null);
        }

        BeatwellEvent Doubted(BeatwellEvent news) => doubted.Find(e => e.MusicKey == news.MusicKey);

        void BeginRun(int? newRun)
        {
            run = newRun;
            doubted.Clear();
            taken.Clear();
        }

        void Void(double after, double cancelledAt)
        {
            waiting.RemoveAll(e => e.HeardAt > after && e.MusicKey != null);
            if (taken.RemoveAll(e => e.HeardAt > after) > 0 && (cancel == null || cancelledAt < cancel.HeardAt))
                cancel = new CancelEvent { HeardAt = cancelledAt };
        }
    }
}
