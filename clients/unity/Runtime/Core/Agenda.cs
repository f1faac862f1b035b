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
        const int SoundsRemembered = 64;

        readonly List<BeatwellEvent> waiting = new List<BeatwellEvent>();
        readonly List<BeatwellEvent> taken = new List<BeatwellEvent>(); // the music's, in this run
        readonly List<BeatwellEvent> takenSounds = new List<BeatwellEvent>();
        List<BeatwellEvent> doubted = new List<BeatwellEvent>();
        CancelEvent cancel;
        int? run;
        double runAt = double.NegativeInfinity;

        public void Add(BeatwellEvent news, double doubtSeconds = 0)
        {
            if (news is VoidEvent voided)
            {
                VoidSound(voided);
                return;
            }
            if (news is CancelEvent)
            {
                Void(news.HeardAt + doubtSeconds, news.HeardAt);
                doubted = taken.Concat(waiting.Where(e => e.IsMusic))
                    .Where(e => e.HeardAt >= news.HeardAt - doubtSeconds || Doubted(e) != null)
                    .ToList();
                return;
            }
            if (news is TransportEvent transport && transport.Position.Run != run)
            {
                if (run != null) Void(news.HeardAt - doubtSeconds, news.HeardAt);
                BeginRun(transport.Position.Run);
                runAt = news.HeardAt;
            }
            var numbered = news is BeatEvent || news is BarEvent;
            var first = Doubted(news);
            if (first != null)
            {
                doubted.Remove(first);
                if (numbered || Math.Abs(first.HeardAt - news.HeardAt) <= 4 * doubtSeconds) return;
            }
            // A second copy replaces the first, even if the cancel was lost.
            if (numbered) waiting.RemoveAll(e => e.HeardAt >= runAt && e.Key == news.Key);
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
            taken.AddRange(due.Where(e => e.IsMusic));
            taken.RemoveRange(0, Math.Max(0, taken.Count - TakenRemembered));
            takenSounds.AddRange(due.Where(e => e is SoundEvent));
            takenSounds.RemoveRange(0, Math.Max(0, takenSounds.Count - SoundsRemembered));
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

        BeatwellEvent Doubted(BeatwellEvent news) => doubted.Find(e => e.Key == news.Key);

        void BeginRun(int? newRun)
        {
            run = newRun;
            doubted.Clear();
            taken.Clear();
        }

        // One that the game has had is counted as the music's, for the cancel that follows to deal with.
        void VoidSound(VoidEvent voided)
        {
            var sound = waiting.Concat(taken).Concat(takenSounds).Where(e => e.Key == voided.Sound.Key)
                .OrderBy(e => Math.Abs(e.HeardAt - voided.HeardAt)).FirstOrDefault();
            if (!waiting.Remove(sound) && takenSounds.Remove(sound)) taken.Add(sound);
            if (taken.Count > TakenRemembered) taken.RemoveAt(0);
        }

        void Void(double after, double cancelledAt)
        {
            waiting.RemoveAll(e => e.HeardAt > after && e.IsMusic);
            if (taken.RemoveAll(e => e.HeardAt > after) > 0 && (cancel == null || cancelledAt < cancel.HeardAt))
                cancel = new CancelEvent { HeardAt = cancelledAt };
        }
    }
}
