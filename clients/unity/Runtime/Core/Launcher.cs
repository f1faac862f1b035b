using System;
using System.Linq;
using System.Threading;

namespace Beatwell
{
    /// <summary>Starts a server, and starts it again on the same port if it dies.</summary>
    internal sealed class Launcher : IDisposable
    {
        const int MostRestarts = 3; // in a row
        const double SoundSeconds = 30; // a server that has run so long begins the count again
        const int WatchMilliseconds = 50;

        public readonly int Port;

        readonly string server;
        readonly string[] flags;
        readonly ManualResetEventSlim closing = new ManualResetEventSlim();
        ServerProcess process;
        Thread keeper;

        public Launcher(string server, string[] flags)
        {
            this.server = server;
            this.flags = new[] { "--no-http" }.Concat(flags).ToArray();
            process = new ServerProcess(server, this.flags);
            Port = process.Port;
        }

        /// <summary>Calls back, on a thread of its own, if it gives up.</summary>
        public void KeepRunning(Action<string> failed)
        {
            keeper = new Thread(() => Watch(failed)) { Name = "Beatwell server", IsBackground = true };
            keeper.Start();
        }

        public void Dispose()
        {
            closing.Set();
            keeper?.Join();
            process?.Dispose();
            process = null;
        }

        void Watch(Action<string> failed)
        {
            var restarts = 0;
            var startedAt = Wire.Now;
            var reason = "";
            while (!closing.Wait(WatchMilliseconds))
            {
                if (process != null)
                {
                    if (process.Running) continue;
                    reason = $"the server ended: {process.LastWords()}";
                    if (Wire.Now > startedAt + SoundSeconds) restarts = 0;
                    process.Dispose();
                    process = null;
                }
                if (restarts++ == MostRestarts)
                {
                    failed(reason);
                    return;
                }
                try
                {
                    process = new ServerProcess(server, flags.Concat(new[] { "--port", $"{Port}" }));
                    startedAt = Wire.Now;
                }
                catch (NoServerException error)
                {
                    reason = error.Message;
                }
            }
        }
    }
}
