using System;
using System.Collections.Generic;
using System.IO;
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
            var values = new BinaryWriter(new MemoryStream());
            foreach (var given in args)
            {
                var arg = given is Name ? ((Name)given).Value : given is Mark ? ((Mark)given).Value : given;
                if (arg is string)
                {
                    tags.Append('s');
                    WriteText(values, (string)arg);
                }
                else if (arg is bool)
                {
                    tags.Append((bool)arg ? 'T' : 'F');
                }
                else if (arg is IConvertible)
                {
                    tags.Append('d'); // a float32 is too coarse for a late beat, or for an instance id
                    values.Write(IPAddress.HostToNetworkOrder(BitConverter.DoubleToInt64Bits(Convert.ToDouble(arg))));
                }
                else
                {
                    throw new ArgumentException($"{address}: expected numbers and strings, not {arg ?? "null"}");
                }
            }
            var packet = new BinaryWriter(new MemoryStream());
            WriteText(packet, address);
            WriteText(packet, tags.ToString());
            packet.Write(Bytes(values));
            return Bytes(packet);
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
            var bundle = new BinaryWriter(new MemoryStream());
            WriteText(bundle, "#bundle");
            bundle.Write(IPAddress.HostToNetworkOrder(timetag));
            foreach (var packet in packets)
            {
                bundle.Write(IPAddress.HostToNetworkOrder(packet.Length));
                bundle.Write(packet);
            }
            return Bytes(bundle);
        }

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

        static byte[] Bytes(BinaryWriter writer) => ((MemoryStream)writer.BaseStream).ToArray();

        static void WriteText(BinaryWriter writer, string text)
        {
            var bytes = Encoding.UTF8.GetBytes(text);
            writer.Write(bytes);
            writer.Write(new byte[4 - bytes.Length % 4]);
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
