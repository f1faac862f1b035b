using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>Collects the commands of one game frame into one bundle, with places before plays.</summary>
    /// <remarks>A frame that has only moves and the listener makes no garbage.</remarks>
    internal sealed class Frame
    {
        // What a server takes in one packet, and in one message.
        const int MostBytes = 60000, MostMessages = 1024, MostSlow = 32, MostMoves = 256;
        const double Furthest = 1e9;
        const int BundleBytes = 16;

        static readonly byte[] BundleStart = Bytes.Padded("#bundle");
        static readonly byte[] OneMove = Bytes.Padded("/emitter/move"), ManyMoves = Bytes.Padded("/emitters/move");
        static readonly byte[] MoveTags = Bytes.Padded(string.Concat(Enumerable.Repeat("sddd", MostMoves)));
        static readonly byte[] ListenerStart = Bytes.Padded("/listener").Concat(Bytes.Padded(",dddddd")).ToArray();

        struct Place
        {
            public byte[] Id;
            public double X, Y, Z;
        }

        // These hold messages, each after a byte that says whether it is slow, and its length.
        readonly Bytes settled = new Bytes(); // before the last command that no place may pass, such as /reset
        readonly Bytes places = new Bytes(), others = new Bytes();
        readonly Bytes scratch = new Bytes(), values = new Bytes();
        readonly Dictionary<string, Place> moves = new Dictionary<string, Place>();
        // The emitters that were removed or freed, whose later places must stay behind that.
        readonly HashSet<string> ended = new HashSet<string>();

        public void Add(string address, object[] args)
        {
            var message = Osc.Encode(address, args);
            var words = args;
            var rule = Rule.Of(address, ref words);
            var id = rule.Is("emitter") && words.Length > 0 ? Rule.KeyOf(words[0]) : "";
            if (address == "/emitter/move" && id != "" && (args.Length == 3 || args.Length == 4))
            {
                var axes = args.Skip(1).Concat(new object[] { 0 })
                    .Select(each => each is string ? double.NaN : Convert.ToDouble(each)).ToArray();
                if (TryMove(id, Bytes.Padded(Rule.TextOf(args[0])), axes[0], axes[1], axes[2])) return;
            }
            var goesFirst = rule.Is("place") && !ended.Contains(id);
            if (goesFirst && address == "/emitter/jump") moves.Remove(id);
            Record(goesFirst ? places : others, message, message.Length, Rule.IsSlow(address, args));
            if (!rule.Is("fence")) return;
            if (id != "") ended.Add(id);
            else Settle();
        }

        /// <summary>False for one that must go alone, so that its refusal leaves the other moves to run.</summary>
        public bool TryMove(string key, byte[] id, double x, double y, double z)
        {
            var isInRange = Math.Abs(x) <= Furthest && Math.Abs(y) <= Furthest && Math.Abs(z) <= Furthest;
            if (!isInRange || (ended.Count > 0 && ended.Contains(key))) return false;
            moves[key] = new Place { Id = id, X = x, Y = y, Z = z };
            return true;
        }

        public void AddListener(double[] pose)
        {
            scratch.Length = 0;
            scratch.Add(ListenerStart);
            foreach (var value in pose) scratch.Add(value);
            Record(places, scratch.Data, scratch.Length, false);
        }

        /// <summary>
        /// Sends one packet, unless the frame has more than a server takes in one. The callback takes a buffer,
        /// the first byte and their count. With none, the frame is dropped.
        /// </summary>
        public void Take(Action<byte[], int, int> send)
        {
            Settle();
            var end = send == null ? 0 : settled.Length;
            settled.Length = 0;
            for (var at = 0; at < end;)
            {
                int count = 0, slow = 0;
                scratch.Length = 0;
                scratch.Add(BundleStart);
                scratch.Add(1, 8);
                for (; at < end && count < MostMessages; count++)
                {
                    var size = 4 + settled.IntAt(at + 1);
                    slow += settled.Data[at];
                    if (count > 0 && (scratch.Length + size > MostBytes || slow > MostSlow)) break;
                    scratch.Add(settled.Data, at + 1, size);
                    at += 1 + size;
                }
                var first = count == 1 ? BundleBytes + 4 : 0;
                send(scratch.Data, first, scratch.Length - first);
            }
        }

        static void Record(Bytes list, byte[] message, int length, bool isSlow)
        {
            list.Add(isSlow ? 1 : 0, 1);
            list.Add(length, 4);
            list.Add(message, 0, length);
        }

        void Settle()
        {
            var count = 0;
            foreach (var move in moves)
            {
                values.Add(move.Value.Id);
                values.Add(move.Value.X);
                values.Add(move.Value.Y);
                values.Add(move.Value.Z);
                if (++count % MostMoves == 0) RecordMoves(MostMoves);
            }
            if (count % MostMoves > 0) RecordMoves(count % MostMoves);
            settled.Add(places.Data, 0, places.Length);
            settled.Add(others.Data, 0, others.Length);
            places.Length = others.Length = 0;
            moves.Clear();
            ended.Clear();
        }

        void RecordMoves(int count)
        {
            scratch.Length = 0;
            scratch.Add(count == 1 ? OneMove : ManyMoves);
            scratch.Add(',', 1);
            scratch.Add(MoveTags, 0, 4 * count);
            scratch.Add(0, 3);
            scratch.Add(values.Data, 0, values.Length);
            values.Length = 0;
            Record(places, scratch.Data, scratch.Length, false);
        }
    }
}
