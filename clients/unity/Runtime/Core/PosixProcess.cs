#if ENABLE_IL2CPP
using System;
using System.ComponentModel;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Beatwell
{
    /// <summary>A server's process on Linux or macOS, through the C library. It writes to a temporary file.</summary>
    internal sealed class PosixProcess : ChildProcess
    {
        const int NoHang = 1, KillSignal = 9, TerminateSignal = 15;

        readonly string log = Path.GetTempFileName();
        readonly int pid;
        int? exitCode;

        public PosixProcess(string program, string[] args)
        {
            // The shell redirects the output, and says why a program cannot run.
            var shell = new[] { "/bin/sh", "-c", "exec \"$@\" </dev/null >\"$0\" 2>&1", log, program };
            var variables = Environment.GetEnvironmentVariables();
            var words = Native(shell.Concat(args).Concat(new[] { "--parent", $"{getpid()}" }).ToArray());
            var environment = Native(variables.Keys.Cast<string>().Select(name => $"{name}={variables[name]}").ToArray());
            var error = posix_spawn(out pid, words[0], IntPtr.Zero, IntPtr.Zero, words, environment);
            foreach (var text in words.Concat(environment)) Marshal.FreeHGlobal(text);
            if (error == 0) return;
            Dispose();
            throw new Win32Exception(error, $"posix_spawn failed with error {error}");
        }

        public override int? ExitCode
        {
            get
            {
                var status = 0;
                if (exitCode == null && waitpid(pid, ref status, NoHang) != 0)
                    exitCode = (status & 0x7f) == 0 ? status >> 8 : 128 + (status & 0x7f);
                return exitCode;
            }
        }

        public override string Output => EndOf(log);

        public override void AskToStop() => Signal(TerminateSignal);

        public override void Kill() => Signal(KillSignal);

        public override void Dispose() => File.Delete(log);

        // As UTF-8, with a null after the last.
        static IntPtr[] Native(string[] texts) => texts.Select(text =>
        {
            var bytes = Encoding.UTF8.GetBytes(text + "\0");
            var native = Marshal.AllocHGlobal(bytes.Length);
            Marshal.Copy(bytes, 0, native, bytes.Length);
            return native;
        }).Concat(new[] { IntPtr.Zero }).ToArray();

        // Once it has been waited for, its id may be another process's.
        void Signal(int signal)
        {
            if (ExitCode == null) kill(pid, signal);
        }

        [DllImport("libc")]
        static extern int posix_spawn(out int pid, IntPtr path, IntPtr actions, IntPtr attributes, IntPtr[] argv, IntPtr[] envp);

        [DllImport("libc")] static extern int waitpid(int pid, ref int status, int options);
        [DllImport("libc")] static extern int kill(int pid, int signal);
        [DllImport("libc")] static extern int getpid();
    }
}
#endif
