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
    /// <summary>A server's process, which ends with the game however that ends.</summary>
    internal abstract class ChildProcess : IDisposable
    {
        protected const int LogCharacters = 2000;

        public static bool IsWindows => Environment.OSVersion.Platform == PlatformID.Win32NT;

        /// <summary>Null while it runs.</summary>
        public abstract int? ExitCode { get; }

        /// <summary>The end of what it has printed and logged.</summary>
        public abstract string Output { get; }

        /// <summary>Throws a Win32Exception if the program cannot be run.</summary>
        public static ChildProcess Start(string program, string[] args)
        {
#if ENABLE_IL2CPP // which has no working System.Diagnostics.Process
            return IsWindows ? (ChildProcess)new WindowsProcess(program, args) : new PosixProcess(program, args);
#else
            return new ManagedProcess(program, args);
#endif
        }

        /// <summary>Lets it finish its files and exit.</summary>
        public abstract void AskToStop();

        public abstract void Kill();

        public abstract void Dispose();

        /// <summary>By the rules that Windows, and .NET everywhere, split a command line by.</summary>
        protected static string Joined(IEnumerable<string> args) => string.Join(" ", args.Select(
            arg => '"' + Regex.Replace(arg, @"(\\+)(?=""|\z)", "$1$1").Replace("\"", "\\\"") + '"'));

        /// <summary>The end of a log that another process is writing.</summary>
        protected static string EndOf(string path)
        {
            using (var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete))
            {
                file.Position = Math.Max(0, file.Length - LogCharacters);
                return new StreamReader(file, Encoding.UTF8).ReadToEnd();
            }
        }
    }

    internal sealed class ManagedProcess : ChildProcess
    {
        readonly Process process;
        readonly StringBuilder output = new StringBuilder();
        readonly Thread[] readers;

        public ManagedProcess(string program, string[] args)
        {
            process = Process.Start(new ProcessStartInfo(program, Joined(args.Concat(new[] { "--exit-on-eof" })))
            {
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                StandardErrorEncoding = Encoding.UTF8,
            });
            readers = new[] { process.StandardOutput, process.StandardError }
                .Select(pipe => new Thread(() => Read(pipe)) { Name = "Beatwell log", IsBackground = true }).ToArray();
            foreach (var reader in readers) reader.Start();
        }

        public override int? ExitCode => process.HasExited ? process.ExitCode : (int?)null;

        public override string Output
        {
            get
            {
                if (process.HasExited) foreach (var reader in readers) reader.Join(1000);
                lock (output) return output.ToString();
            }
        }

        public override void AskToStop() => process.StandardInput.Close();

        public override void Kill()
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

        public override void Dispose() => process.Dispose();

        void Read(StreamReader pipe)
        {
            try
            {
                for (string line; (line = pipe.ReadLine()) != null;)
                {
                    lock (output) output.AppendLine(line).Remove(0, Math.Max(0, output.Length - LogCharacters));
                }
            }
            catch (Exception error) when (error is IOException || error is InvalidOperationException)
            {
                // The process was disposed of first.
            }
        }
    }
}
