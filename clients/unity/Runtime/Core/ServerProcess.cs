using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;

namespace Beatwell
{
    /// <summary>One run of <c>beatwell serve</c>, ready once made.</summary>
    internal sealed class ServerProcess : IDisposable
    {
        const double StartSeconds = 60, StopSeconds = 10;
        const int WatchMilliseconds = 5;

        static readonly Regex ReadyLine = new Regex(@"^beatwell ready port=(\d+) .*\n(console: .*\n)?", RegexOptions.Multiline);

        public readonly int Port;

        readonly ChildProcess process;

        /// <summary>Gives up as soon as <c>closing</c> is set.</summary>
        public ServerProcess(string program, IEnumerable<string> flags, ManualResetEventSlim closing)
        {
            try
            {
                process = ChildProcess.Start(program, new[] { "serve", "--port", "0" }.Concat(flags).ToArray());
            }
            catch (Win32Exception error)
            {
                throw new NoServerException($"the server did not start: {program}: {error.Message}");
            }
            for (var deadline = Wire.Now + StartSeconds; Running && Wire.Now < deadline && !closing.Wait(WatchMilliseconds);)
            {
                var ready = ReadyLine.Match(process.Output);
                if (!ready.Success) continue;
                Port = int.Parse(ready.Groups[1].Value);
                return;
            }
            process.Kill();
            AwaitExit();
            var reason = LastWords();
            process.Dispose();
            throw new NoServerException($"the server did not start: {reason}");
        }

        public bool Running => process.ExitCode == null;

        /// <summary>The program of a package, which is given as its folder or as that program.</summary>
        public static string ProgramIn(string server)
        {
            var path = Path.GetFullPath(server);
            return Directory.Exists(path) ? Path.Combine(path, ChildProcess.IsWindows ? "beatwell.exe" : "beatwell") : path;
        }

        /// <summary>Why it ended, as far as can be told.</summary>
        public string LastWords()
        {
            var log = ReadyLine.Replace(process.Output, "").Trim();
            return log != "" ? log : $"it gave no reason (exit code {process.ExitCode})";
        }

        /// <summary>Lets it finish its files, and waits until it is gone.</summary>
        public void Dispose()
        {
            process.AskToStop();
            AwaitExit();
            process.Kill();
            process.Dispose();
        }

        void AwaitExit()
        {
            for (var deadline = Wire.Now + StopSeconds; Running && Wire.Now < deadline;) Thread.Sleep(WatchMilliseconds);
        }
    }
}
