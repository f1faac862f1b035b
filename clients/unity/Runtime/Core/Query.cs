using System;
using System.Collections.Generic;
using System.Net;
using System.Threading;
using System.Threading.Tasks;

namespace Beatwell
{
    /// <summary>One question on its way, sent again until it is answered.</summary>
    /// <remarks>
    /// It has a socket of its own: most replies carry no token, and a late one must not answer another.
    /// </remarks>
    internal static class Query
    {
        const double ResendSeconds = 0.5;
        const int MaxWaiting = 64;

        static int waiting;

        /// <summary>Gives the reply that has this shape, and in a listing the items that came before it.</summary>
        public static Task<List<Message>> Ask(
            IPEndPoint server, double patienceSeconds, string shape, string address, params object[] args)
        {
            var packet = Osc.Encode(address, args);
            if (Volatile.Read(ref waiting) >= MaxWaiting)
                throw new NoServerException($"{address}: {MaxWaiting} queries are already waiting");
            var wire = new Wire(server);
            wire.SendPacket(packet); // here and not on the thread: a hit is judged by when it comes
            Interlocked.Increment(ref waiting);
            var resend = shape != "/judged,iiffs" && address != "/step";
            return Task.Factory.StartNew(
                () =>
                {
                    try
                    {
                        return Await(wire, resend ? packet : null, shape, Wire.Now + patienceSeconds);
                    }
                    finally
                    {
                        wire.Dispose();
                        Interlocked.Decrement(ref waiting);
                    }
                },
                CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
        }

        static List<Message> Await(Wire wire, byte[] again, string shape, double deadline)
        {
            var replies = new List<Message>();
            while (Wire.Now < deadline)
            {
                var message = wire.Receive(Math.Min(deadline, Wire.Now + ResendSeconds));
                if (message == null)
                {
                    replies.Clear();
                    if (again != null) wire.SendPacket(again);
                    continue;
                }
                if (message.Shape == "/error,s") throw new ServerException(message.Text(0));
                replies.Add(message);
                if (message.Shape != shape) continue;
                if (IsWhole(replies, message)) return replies;
                replies.Clear(); // some were lost: wait for the query to be sent again
            }
            throw new NoServerException(wire.Silence);
        }

        static bool IsWhole(List<Message> replies, Message last)
        {
            if (last.Shape == "/map/end,iif") return new TrackMap(replies).Count == last.Int(0);
            if (!last.Shape.EndsWith("/end,i", StringComparison.Ordinal)) return true;
            var headings = last.Shape == "/track/end,i" ? 1 : 0;
            return replies.Count == headings + last.Int(0) + 1;
        }
    }
}
