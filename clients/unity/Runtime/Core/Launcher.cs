using System;
using System.Linq;
using System.Threading;

namespace Beatwell
{
    /// <summary>Starts a server on a thread, and starts it again on the same port if it dies.</summary>
    internal sealed class Launcher : IDisposable
    {
        const int MostRestarts = 3; // in a row
        const double SoundSeconds = 30; // a server that has run so long begins the count again
        const int WatchMilliseconds = 50;

        readonly ManualResetEventSlim closing = new ManualResetEventSlim();
        readonly Thread keeper;

        /// <summary>It calls back on its thread: when the first server is ready, when one dies, and if it gives up.</summary>
        public Launcher(string program, string[] flags, Action<int> ready, Action died, Action<string> failed)
        {
            flags = new[] { "--no-http" }.Concat(flags).ToArray();
            keeper = new Thread(() => failed(Keep(program, flags, ready, died))) { Name = "Beatwell server", IsBackground = true };
            keeper.Start();
        }

        /// <summary>Ends the server.</summary>
        public void Dispose()
        {
            closing.Set();
            keeper.Join();
        }

        // Gives the reason why there is no server any longer.
        string Keep(string program, string[] flags, Action<int> ready, Action died)
        {
            var port = 0;
            var reason = "";
            for (var restarts = 0; restarts <= MostRestarts && !closing.IsSet; restarts++)
            {
                var again = port == 0 ? new string[0] : new[] { "--port", $"{port}", "--numbered" };
                try
                {
                    using (var server = new ServerProcess(program, flags.Concat(again), closing))
                    {
                        var startedAt = Wire.Now;
                        if (port == 0) ready(port = server.Port);
                        while (server.Running && !closing.Wait(WatchMilliseconds)) { }
                        if (closing.IsSet) break;
                        died();
                        reason = $"the server ended: {server.LastWords()}";
                        if (Wire.Now > startedAt + SoundSeconds) restarts = 0;
                    }
                }
                catch (NoServerException error)
                {
                    reason = error.Message;
                    if (port == 0) break;
                }
            }
            return closing.IsSet ? "the client was disposed of" : reason;
        }
    }
}
