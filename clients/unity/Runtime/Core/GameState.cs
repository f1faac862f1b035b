using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>What a game has told its server that lasts, kept so that a new server can be told it too.</summary>
    /// <remarks>
    /// It is handed every time, and owns no socket or thread. clients/state-vectors.json holds its rules.
    /// A command that it gives is an address and its arguments in one array.
    /// </remarks>
    internal sealed class GameState
    {
        const int MaxKeys = 4096; // of one kind, such as emitters; past it the oldest is forgotten
        const int MaxWaiting = 256;
        const double RecentSeconds = 1; // a refusal can be for any play that is this recent

        sealed class Entry
        {
            public long Serial;
            public double SentAt, Beat;
            public string Address;
            public object[] Args;
            public bool IsPlace;

            public object[] After(params object[] first) => first.Concat(new[] { Address }).Concat(Args).ToArray();
        }

        sealed class Items : Dictionary<string, Entry>
        {
            public long Serial;
        }

        /// <summary>The last one that the server named, which may have followed the one that the game started.</summary>
        public string Track = "";

        readonly Dictionary<string, Dictionary<string, Items>> kinds = new Dictionary<string, Dictionary<string, Items>>();
        readonly List<Entry> waiting = new List<Entry>(); // commands under /at
        // The emitters whose end is yet to be told, with their last play.
        readonly Dictionary<string, Entry> awaited = new Dictionary<string, Entry>();
        double heardUntil = double.NegativeInfinity, polledBeat = double.NegativeInfinity;
        long serial;

        public void Remember(string address, object[] args, double now)
        {
            var words = args;
            var rule = Rule.Of(address, ref words);
            if (words.Any(IsNotFinite)) return; // the server refuses it, and keeps what it had
            var entry = new Entry { Serial = ++serial, SentAt = now, Address = address, Args = args };
            if (rule.Inner >= 0)
            {
                if (words.Length > rule.Inner && words[rule.Inner] is string) Hold(rule, words, entry);
                return;
            }
            if (rule.Is("jumps")) waiting.Clear();
            foreach (var template in rule.Forgets)
            {
                var path = Rule.PathOf(template, words);
                if (path.Length == 1) kinds.Remove(path[0]);
                else if (kinds.ContainsKey(path[0])) kinds[path[0]].Remove(path[1]);
            }
            entry.IsPlace = rule.Is("place");
            if (rule.Slot.Length > 0) Keep(Rule.PathOf(rule.Slot, words), entry, rule.Is("standing"));
            if (!rule.Is("awaited") || words.Length == 0) return;
            awaited[Rule.TextOf(words[0])] = entry;
            if (awaited.Count > MaxKeys) awaited.Remove(awaited.OrderBy(each => each.Value.Serial).First().Key);
        }

        /// <summary>A poll was answered, so the server has had all that was sent before it.</summary>
        public void OnPoll(double sent, double beat)
        {
            if (sent > heardUntil) polledBeat = beat;
            heardUntil = Math.Max(heardUntil, sent);
            while (waiting.Count > 0)
            {
                var first = waiting.Where(e => e.Beat <= beat && e.SentAt < sent).OrderBy(e => e.Beat).FirstOrDefault();
                if (first == null) return;
                waiting.Remove(first);
                Remember(first.Address, first.Args, sent);
            }
        }

        /// <summary>
        /// The commands for a server that has been found. The beat is null if the music had stopped. One that has
        /// not restarted is told only what it may have missed.
        /// </summary>
        public List<object[]> Restoring(double now, bool restarted, double? beat)
        {
            List<object[]> heard = new List<object[]>(), unheard = new List<object[]>();
            var entries = kinds.Values.SelectMany(keys => keys.Values).SelectMany(items => items.Values);
            foreach (var entry in entries.OrderBy(each => each.Serial))
            {
                var words = entry.IsPlace ? entry.After() : entry.After("/restore", now - entry.SentAt);
                (entry.SentAt <= heardUntil ? heard : unheard).Add(words);
            }
            if (new[] { "music", "loop", "action" }.Any(kind => kinds.ContainsKey(kind) && kinds[kind].Count > 0))
            {
                var polled = double.IsInfinity(polledBeat) ? beat : polledBeat;
                if (beat == null) heard.Add(new object[] { "/beat/stop" });
                else heard.Add(new object[] { "/beat/rejoin", polled, beat, Track }.Take(Track == "" ? 3 : 4).ToArray());
            }
            if (!restarted) heard.Clear();
            unheard.AddRange(waiting.Where(e => restarted || e.SentAt > heardUntil).Select(e => e.After("/at", e.Beat)));
            return heard.Concat(unheard).Concat(Asking(double.NegativeInfinity)).ToList();
        }

        /// <summary>A refused play has no end. These commands bring one for each emitter that is silent.</summary>
        public List<object[]> OnRefusal(string text, double now) =>
            Asking(text.StartsWith("/emitter/play", StringComparison.Ordinal) ? now - RecentSeconds : double.PositiveInfinity);

        public void OnFinished(string id) => awaited.Remove(id);

        /// <summary>The emitters whose end no server will tell. Their loops are still kept.</summary>
        public string[] GiveUp()
        {
            if (awaited.Count == 0) return Array.Empty<string>();
            var ids = awaited.OrderBy(each => each.Value.Serial).Select(each => each.Key).ToArray();
            awaited.Clear();
            return ids;
        }

        /// <summary>The arguments of the last command that is kept under any of these keys, or null.</summary>
        public object[] Newest(string kind, params string[] keys) => !kinds.ContainsKey(kind) ? null : keys
            .Where(kinds[kind].ContainsKey).SelectMany(key => kinds[kind][key].Values)
            .OrderBy(entry => entry.Serial).LastOrDefault()?.Args;

        static bool IsNotFinite(object word) =>
            !(word is string) && !(Math.Abs(Convert.ToDouble(word)) <= double.MaxValue);

        void Hold(Rule rule, object[] words, Entry entry)
        {
            entry.Address = (string)words[rule.Inner];
            var rest = entry.Args = words.Skip(rule.Inner + 1).ToArray();
            var held = Rule.Of(entry.Address, ref rest);
            if (!rule.Is("timed") || words[0] is string) Remember(entry.Address, entry.Args, entry.SentAt);
            else if (held.Slot.Length + held.Forgets.Length > 0)
            {
                entry.Beat = Convert.ToDouble(words[0]);
                waiting.Add(entry);
                if (waiting.Count > MaxWaiting) waiting.RemoveAt(0);
            }
        }

        void Keep(string[] slot, Entry entry, bool isStanding)
        {
            var key = slot.Length > 1 ? slot[1] : "";
            if (!kinds.ContainsKey(slot[0])) kinds[slot[0]] = new Dictionary<string, Items>();
            var keys = kinds[slot[0]];
            if (!keys.ContainsKey(key)) keys[key] = new Items { Serial = entry.Serial };
            var item = string.Join(" ", slot.Skip(2));
            if (isStanding && keys[key].ContainsKey(item) && keys[key][item].After().SequenceEqual(entry.After())) return;
            keys[key][item] = entry;
            if (keys.Count > MaxKeys) keys.Remove(keys.OrderBy(each => each.Value.Serial).First().Key);
        }

        List<object[]> Asking(double since) => awaited
            .Where(each => each.Value.SentAt >= since).OrderBy(each => each.Value.Serial)
            .Select(each => new object[] { "/emitter/await", each.Key }).ToList();
    }
}
