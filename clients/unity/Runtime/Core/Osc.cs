using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Text;

namespace Beatwell
{
    /// <summary>A message from the server, which sends only ints, floats and strings.</summary>
    internal sealed class Message
    {
        /// <summary>The address, then the type tags: "/event/beat,if".</summary>
        public string Shape;
        public readonly List<object> Args = new List<object>();

        public int Int(int index) => (int)Args[index];
        public double Number(int index) => (float)Args[index];
        public string Text(int index) => (string)Args[index];
        public double Beat(int index) => Int(index) + Number(index + 1);

        public Position Position(int index) =>
            new Position(Beat(index), Number(index + 2), (TransportState)Int(index + 3), Int(index + 4));
    }

    /// <summary>OSC packets.</summary>
    internal static class Osc
    {
        static readonly DateTime Epoch = new DateTime(1900, 1, 1, 0, 0, 0, DateTimeKind.Utc);

        public static byte[] Encode(string address, params object[] args)
        {
            var tags = new StringBuilder(",");
            Bytes values = new Bytes(), packet = new Bytes();
            foreach (var arg in Plain(args))
            {
                if (!(arg is IConvertible))
                    throw new ArgumentException($"{address}: expected numbers and strings, not {arg ?? "null"}");
                // A float32 is too coarse for a late beat, or for an instance id.
                tags.Append(arg is string ? 's' : arg is bool ? ((bool)arg ? 'T' : 'F') : 'd');
                if (arg is string) values.Add(Bytes.Padded((string)arg));
                else if (!(arg is bool)) values.Add(Convert.ToDouble(arg));
            }
            packet.Add(Bytes.Padded(address));
            packet.Add(Bytes.Padded(tags.ToString()));
            packet.Add(values.Data, 0, values.Length);
            return packet.ToArray();
        }

        public static byte[] EncodeBundle(IEnumerable<byte[]> packets, DateTimeOffset? heardAt)
        {
            long timetag = 1;
            if (heardAt.HasValue)
            {
                const long Second = TimeSpan.TicksPerSecond;
                var ticks = (heardAt.Value.UtcDateTime - Epoch).Ticks;
                timetag = ((ticks / Second) << 32) | (((ticks % Second) << 32) / Second);
            }
            var bundle = new Bytes();
            bundle.Add(Bytes.Padded("#bundle"));
            bundle.Add(timetag, 8);
            foreach (var packet in packets)
            {
                bundle.Add(packet.Length, 4);
                bundle.Add(packet);
            }
            return bundle.ToArray();
        }

        /// <summary>The values of names and marks, in an array that the caller cannot change afterwards.</summary>
        public static object[] Plain(object[] args) =>
            args.Select(arg => arg is Name ? ((Name)arg).Value : arg is Mark ? ((Mark)arg).Value : arg).ToArray();

        /// <summary>Null for anything that the server would not send.</summary>
        public static Message Decode(byte[] packet, int length)
        {
            var offset = 0;
            var address = ReadText(packet, length, ref offset);
            var tags = ReadText(packet, length, ref offset);
            if (address == null || tags == null || !tags.StartsWith(",", StringComparison.Ordinal)) return null;
            var message = new Message { Shape = address + tags };
            foreach (var tag in tags.Substring(1))
            {
                if (tag == 's')
                {
                    var text = ReadText(packet, length, ref offset);
                    if (text == null) return null;
                    message.Args.Add(text);
                    continue;
                }
                if ((tag != 'i' && tag != 'f') || offset + 4 > length) return null;
                var bits = IPAddress.NetworkToHostOrder(BitConverter.ToInt32(packet, offset));
                offset += 4;
                message.Args.Add(tag == 'i' ? (object)bits : BitConverter.ToSingle(BitConverter.GetBytes(bits), 0));
            }
            return message;
        }

        static string ReadText(byte[] packet, int length, ref int offset)
        {
            var end = Array.IndexOf(packet, (byte)0, offset, length - offset);
            var following = end + 4 - end % 4;
            if (end < 0 || following > length) return null;
            var text = Encoding.UTF8.GetString(packet, offset, end - offset);
            offset = following;
            return text;
        }
    }
}
