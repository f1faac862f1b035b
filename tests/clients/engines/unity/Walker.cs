using System;
using System.Reflection;
using System.Threading;
using Beatwell;
using UnityEngine;

/// <summary>A thing with an emitter, which sounds, moves, is paused and is disabled.</summary>
static class Walker
{
    static void Main()
    {
        var flat = Environment.GetEnvironmentVariable("WALKER_SPACE") == "2d";
        Func<float, float, Vector3> at = (right, ahead) => flat ? new Vector3(right, ahead, 0) : new Vector3(right, 0, ahead);
        var port = int.Parse(Environment.GetEnvironmentVariable("WALKER_PORT"));
        var beatwell = new BeatwellBehaviour { port = port, is2D = flat, units = 0.1f };
        var ears = new BeatwellEars { transform = { position = at(10, 0), right = at(0, -1) } };
        var emitter = new BeatwellEmitter { playOnEnable = "click", transform = { position = at(30, 40) } };
        MonoBehaviour.Components.AddRange(new MonoBehaviour[] { beatwell, ears, emitter });
        var finishes = 0;
        emitter.onFinished.AddListener(() =>
        {
            if (++finishes > 1) return;
            emitter.transform.position = at(60, 80);
            emitter.Pause();
            emitter.Pause(false);
            emitter.Play("click", 0.5, 2);
        });
        Tell(beatwell, "OnEnable");
        Tell(emitter, "OnEnable");
        emitter.Set("occlusion", 0.5);
        for (; finishes < 2; Thread.Sleep(16))
        {
            Tell(beatwell, "Update");
            Tell(ears, "LateUpdate");
            Tell(emitter, "LateUpdate");
        }
        Tell(emitter, "OnDisable");
        Tell(emitter, "OnEnable");
        Tell(beatwell, "OnDisable");
        Tell(emitter, "OnDisable");
        Console.WriteLine("done");
    }

    static void Tell(MonoBehaviour component, string message) =>
        component.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(component, null);
}
