#if ENABLE_IL2CPP
using System;
using System.ComponentModel;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

namespace Beatwell
{
    /// <summary>A server's process on Windows, through kernel32. It writes to a temporary file.</summary>
    internal sealed class WindowsProcess : ChildProcess
    {
        const uint AppendData = 4, ShareAll = 7, OpenExisting = 3, Inherit = 1;
        const uint UseStandardHandles = 0x100, NoWindow = 0x08000000;

        [StructLayout(LayoutKind.Sequential)]
        struct StartupInfo
        {
            public int Size;
            public IntPtr Reserved, Desktop, Title;
            public uint X, Y, Width, Height, Columns, Rows, Fill, Flags;
            public ushort Show, ReservedSize;
            public IntPtr ReservedData, Input, Output, Error;
        }

        [StructLayout(LayoutKind.Sequential)]
        struct ProcessInfo
        {
            public IntPtr Process, Thread;
            public int ProcessId, ThreadId;
        }

        readonly string log = Path.GetTempFileName();
        IntPtr process, input;

        public WindowsProcess(string program, string[] args)
        {
            var startup = new StartupInfo { Size = Marshal.SizeOf<StartupInfo>(), Flags = UseStandardHandles };
            CreatePipe(out startup.Input, out input, IntPtr.Zero, 0);
            startup.Output = startup.Error = CreateFileW(log, AppendData, ShareAll, IntPtr.Zero, OpenExisting, 0, IntPtr.Zero);
            SetHandleInformation(startup.Input, Inherit, Inherit);
            SetHandleInformation(startup.Output, Inherit, Inherit);
            var line = Marshal.StringToHGlobalUni(Joined(new[] { program }.Concat(args).Concat(new[] { "--exit-on-eof" })));
            ProcessInfo made;
            var none = IntPtr.Zero;
            var isMade = CreateProcessW(none, line, none, none, true, NoWindow, none, none, ref startup, out made);
            var error = Marshal.GetLastWin32Error();
            Marshal.FreeHGlobal(line);
            CloseHandle(startup.Input);
            CloseHandle(startup.Output);
            if (!isMade)
            {
                Dispose();
                throw new Win32Exception(error);
            }
            CloseHandle(made.Thread);
            process = made.Process;
        }

        public override int? ExitCode
        {
            get
            {
                int code;
                return WaitForSingleObject(process, 0) == 0 && GetExitCodeProcess(process, out code) ? code : (int?)null;
            }
        }

        public override string Output => EndOf(log);

        public override void AskToStop() => Close(ref input);

        public override void Kill() => TerminateProcess(process, 1);

        public override void Dispose()
        {
            Close(ref input);
            Close(ref process);
            DeleteFileW(log); // which, unlike File.Delete, does not throw if a worker still has it open
        }

        static void Close(ref IntPtr handle)
        {
            if (handle != IntPtr.Zero) CloseHandle(handle);
            handle = IntPtr.Zero;
        }

        [DllImport("kernel32", SetLastError = true)]
        static extern bool CreateProcessW(
            IntPtr program, IntPtr line, IntPtr processSecurity, IntPtr threadSecurity, bool inherits, uint flags,
            IntPtr environment, IntPtr folder, ref StartupInfo startup, out ProcessInfo made);

        [DllImport("kernel32", CharSet = CharSet.Unicode)]
        static extern IntPtr CreateFileW(string path, uint access, uint share, IntPtr security, uint how, uint flags, IntPtr like);

        [DllImport("kernel32", CharSet = CharSet.Unicode)] static extern bool DeleteFileW(string path);
        [DllImport("kernel32")] static extern bool CreatePipe(out IntPtr read, out IntPtr write, IntPtr security, uint size);
        [DllImport("kernel32")] static extern bool SetHandleInformation(IntPtr handle, uint mask, uint flags);
        [DllImport("kernel32")] static extern uint WaitForSingleObject(IntPtr handle, uint milliseconds);
        [DllImport("kernel32")] static extern bool GetExitCodeProcess(IntPtr process, out int code);
        [DllImport("kernel32")] static extern bool TerminateProcess(IntPtr process, uint code);
        [DllImport("kernel32")] static extern bool CloseHandle(IntPtr handle);
    }
}
#endif
