using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;

namespace Beatwell
{
    /// <summary>
    /// One run of <c>beatwell serve</c>, ready once made. It ends when its standard input closes, as it does
    /// however the game ends.
    /// </summary>
    internal sealed class ServerProcess : IDisposable
    {
        const int StartMilliseconds = 60000;
        const int StopMilliseconds = 10000;
        const int LogCharacters = 2000;

        public readonly int Port;

        readonly Process process;
        readonly StringBuilder log = new StringBuilder();
        readonly Thread logReader;

        public ServerProcess(string server, IEnumerable<string> flags)
        {
            var windows = Environment.OSVersion.Platform == PlatformID.Win32NT;
            var program = Path.GetFullPath(server);
            if (Directory.Exists(program)) program = Path.Combine(program, windows ? "beatwell.exe" : "beatwell");
            var args = new[] { "serve", "--port", "0", "--exit-on-eof" }.Concat(flags).Select(Quoted);
            try
            {
                process = Process.Start(new ProcessStartInfo(program, string.Join(" ", args))
                {
                    UseShellExecute = false,
                    CreateNoWindow = true,
                    RedirectStandardInput = true,
                    RedirectStandardOutput = true,
                    RedirectStandardError = true,
                    StandardErrorEncoding = Encoding.UTF8,
                });
            }
            catch (Win32Exception error)
            {
                throw new NoServerException($"the server did not start: {program}: {error.Message}");
            }
            logReader = new Thread(ReadLog) { Name = "Beatwell log", IsBackground = true };
            logReader.Start();
            Port = ReadReadyLine();
        }

        public bool Running => !process.HasExited;

        /// <summary>Why it ended, as far as can be told.</summary>
        public string LastWords()
        {
            logReader.Join(1000);
            lock (log)
                return log.Length > 0 ? log.ToString().Trim() : $"it gave no reason (exit code {process.ExitCode})";
        }

        /// <summary>Lets it finish its files, and waits until it is gone.</summary>
        public void Dispose()
        {
            process.StandardInput.Close();
            if (!process.WaitForExit(StopMilliseconds)) Kill();
            logReader.Join(1000);
            process.Dispose();
        }

        // By the rules that Windows, and .NET everywhere, split a command line by.
        static string Quoted(string arg) =>
            '"' + Regex.Replace(arg, @"(\\+)(?=""|\z)", "$1$1").Replace("\"", "\\\"") + '"';

        int ReadReadyLine()
        {
            using (new Timer(_ => Kill(), null, StartMilliseconds, Timeout.Infinite))
            {
                for (string line; (line = process.StandardOutput.ReadLine()) != null;)
                {
                    var ready = Regex.Match(line, @"^beatwell ready port=(\d+)");
                    if (ready.Success) return int.Parse(ready.Groups[1].Value);
                }
                process.WaitForExit();
            }
            var reason = LastWords();
            Dispose();
            throw new NoServerException($"the server did not start: {reason}");
        }

        void ReadLog()
        {
            try
            {
                for (string line; (line = process.StandardError.ReadLine()) != null;)
                {
                    lock (log) log.AppendLine(line).Remove(0, Math.Max(0, log.Length - LogCharacters));
                }
            }
            catch (Exception error) when (error is IOException || error is InvalidOperationException)
            {
                // The process was disposed of first.
            }
        }

        void Kill()
        {
            try
            {
                process.Kill();
            }
            catch (Exception error) when (error is InvalidOperationException || error is Win32Exception)
            {
                // It has just ended by itself.
            }
        }
    }
}
