using System;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Beatwell
{
    /// <summary>
    /// A UDP socket that talks to one server. Nothing breaks while that is away.
    /// </summary>
    internal sealed class Wire : IDisposable
    {
        readonly IPEndPoint server;
        readonly Socket socket;
        readonly bool isConnected;
        readonly byte[] buffer = new byte[65536];

        public Wire(IPEndPoint server)
        {
            this.server = server;
            var six = server.AddressFamily == AddressFamily.InterNetworkV6;
            var loopback = six ? IPAddress.IPv6Loopback : IPAddress.Loopback;
            var any = six ? IPAddress.IPv6Any : IPAddress.Any;
            socket = new Socket(server.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
            socket.ReceiveBufferSize = 1 << 20;
            socket.SendBufferSize = 1 << 20; // or macOS refuses a large bundle
            socket.Bind(new IPEndPoint(IPAddress.IsLoopback(server.Address) ? loopback : any, 0));
            // Only a connected socket sends with no garbage. A remote server may answer from another address.
            isConnected = IPAddress.IsLoopback(server.Address);
            if (isConnected) socket.Connect(server);
        }

        /// <summary>Seconds on a monotonic clock.</summary>
        public static double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        public string Silence =>
            $"no answer from a Beatwell server at {server.Address} port {server.Port}: is `beatwell serve` running?";

        public static IPEndPoint Resolve(string host, int port)
        {
            if (port < 1 || port > 65535)
                throw new ArgumentOutOfRangeException(nameof(port), $"port must be from 1 to 65535, not {port}");
            try
            {
                // IPv4 first: a server opened with --host often listens on nothing else.
                return new IPEndPoint(Dns.GetHostAddresses(host).OrderBy(found => found.AddressFamily).First(), port);
            }
            catch (SocketException error)
            {
                throw new NoServerException($"cannot find the host '{host}': {error.Message}");
            }
        }

        public void Send(string address, params object[] args) => SendPacket(Osc.Encode(address, args));

        public void SendPacket(byte[] packet) => SendPacket(packet, 0, packet.Length);

        public void SendPacket(byte[] buffer, int first, int count)
        {
            // A connected socket fails once, and sends nothing, if an earlier packet found no server.
            for (var tries = 0; tries < 2; tries++)
            {
                try
                {
                    if (isConnected) socket.Send(buffer, first, count, SocketFlags.None);
                    else socket.SendTo(buffer, first, count, SocketFlags.None, server);
                    return;
                }
                catch (SocketException error) when (error.SocketErrorCode != SocketError.MessageSize)
                {
                    // A network that is down is a server that is away, and the polls will say so.
                }
            }
        }

        /// <summary>The server's next message, or null if none has come by the deadline.</summary>
        public Message Receive(double deadline)
        {
            do
            {
                try
                {
                    var milliseconds = (int)Math.Ceiling(Math.Min(Math.Max(deadline - Now, 0), 1) * 1000);
                    if (!socket.Poll(milliseconds * 1000, SelectMode.SelectRead)) continue;
                    EndPoint sender = server;
                    var message = Osc.Decode(buffer, socket.ReceiveFrom(buffer, ref sender));
                    // The port alone: a server with several addresses may answer from another of them.
                    if (message != null && ((IPEndPoint)sender).Port == server.Port) return message;
                }
                catch (SocketException)
                {
                    Thread.Sleep(1); // Windows reports a closed server as a reset; other faults may last
                }
            } while (Now < deadline);
            return null;
        }

        public void Dispose() => socket.Close();
    }
}
