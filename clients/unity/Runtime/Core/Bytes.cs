using System;
using System.Text;

namespace Beatwell
{
    /// <summary>A buffer in OSC's byte order, which is used again and again, so that it makes no garbage.</summary>
    internal sealed class Bytes
    {
        public byte[] Data = new byte[256];
        public int Length;

        /// <summary>A string with its terminator and padding.</summary>
        public static byte[] Padded(string text)
        {
            var bytes = Encoding.UTF8.GetBytes(text);
            Array.Resize(ref bytes, bytes.Length + 4 - bytes.Length % 4);
            return bytes;
        }

        public void Add(byte[] source) => Add(source, 0, source.Length);

        public void Add(byte[] source, int first, int count)
        {
            Reserve(count);
            Buffer.BlockCopy(source, first, Data, Length, count);
            Length += count;
        }

        /// <summary>The lowest so many bytes of a number.</summary>
        public void Add(long value, int count)
        {
            Reserve(count);
            var data = Data;
            for (int first = Length, at = first + count - 1; at >= first; at--, value >>= 8) data[at] = (byte)value;
            Length += count;
        }

        public void Add(double value) => Add(BitConverter.DoubleToInt64Bits(value), 8);

        public int IntAt(int at) => Data[at] << 24 | Data[at + 1] << 16 | Data[at + 2] << 8 | Data[at + 3];

        public byte[] ToArray()
        {
            var copy = new byte[Length];
            Buffer.BlockCopy(Data, 0, copy, 0, Length);
            return copy;
        }

        void Reserve(int count)
        {
            if (Length + count > Data.Length) Array.Resize(ref Data, 2 * (Length + count));
        }
    }
}
