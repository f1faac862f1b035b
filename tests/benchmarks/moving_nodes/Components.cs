using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Beatwell;
using UnityEngine;

/// <summary>Moves 256 sounding emitters at 60 frames a second, and prints each frame's time in µs, and its garbage.</summary>
static class Components
{
    const int Emitters = 256, Frames = 400;

    static void Main(string[] args)
    {
        var beatwell = new GameObject().Add(new BeatwellBehaviour { port = int.Parse(args[0]) });
        Camera.main = new GameObject().Add(new Camera());
        var host = BeatwellHost.Instance;
        host.Client.WaitForServerAsync(20).Wait();
        var places = Enumerable.Range(0, Emitters)
            .Select(_ => new GameObject().Add(new BeatwellEmitter { playOnEnable = "hum" }).transform).ToArray();
        var frame = Bound(beatwell, "Update") + Bound(host, "Update") + Bound(host, "LateUpdate");
        long[] times = new long[Frames], garbage = new long[Frames];
        for (var count = 0; count < Frames; count++)
        {
            Camera.main.transform.position.x = count / 100f;
            for (var index = 0; index < Emitters; index++)
            {
                var angle = index + count / 100.0;
                places[index].position = new Vector3((float)Math.Cos(angle), 0, (float)Math.Sin(angle)) * 10;
            }
            long bytes = GC.GetAllocatedBytesForCurrentThread(), start = Stopwatch.GetTimestamp();
            frame();
            times[count] = (Stopwatch.GetTimestamp() - start) * 1000000 / Stopwatch.Frequency;
            garbage[count] = GC.GetAllocatedBytesForCurrentThread() - bytes;
            Thread.Sleep(16);
        }
        Console.WriteLine($"> {string.Join(" ", times)}\n> {string.Join(" ", garbage)}");
        Scene.Unload(true);
    }

    static Action Bound(MonoBehaviour script, string message) =>
        (Action)Scene.Method(script, message).CreateDelegate(typeof(Action), script);
}
