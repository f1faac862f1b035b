using System;
using System.Threading;
using Beatwell;
using UnityEngine;

/// <summary>Small Unity games. The first argument names one, and the second is the folder of its server.</summary>
static class Games
{
    static string folder;

    static BeatwellClient Client => BeatwellHost.Instance.Client;

    static void Main(string[] args)
    {
        folder = args[1];
        typeof(Games).GetMethod(args[0]).Invoke(null, null);
        Scene.Unload(true);
    }

    public static void Sample()
    {
        var beatwell = new GameObject().Add(new BeatwellBehaviour { serverFolder = folder });
        beatwell.gameObject.Add(new BeatLight());
        var isOver = false;
        beatwell.onBeat.AddListener(beat => isOver = beat > 0);
        beatwell.onServerFailed.AddListener(text => isOver = true);
        Until(() => isOver);
    }

    public static void NoServer()
    {
        Begin();
        var gun = At(0, 0, 0).Add(new BeatwellEmitter { playOnEnable = "boom" });
        gun.onFinished.AddListener(() => Console.WriteLine("> finished"));
        Until(() => !gun.IsPlaying);
        gun.Play("boom");
        Until(() => !gun.IsPlaying);
    }

    public static void Spawning()
    {
        Begin();
        Client.SetVolume("effects", 0.5); // while the server is starting
        Camera.main = At(0, 0, 0).Add(new Camera());
        Advance(0.1);
        var shot = At(0, 0, 0).Add(new BeatwellEmitter { playOnEnable = "boom" });
        shot.transform.position = new Vector3(4, 0, 0);
        Scene.Destroy(shot);
        Advance(0.9);
        var motor = At(0, 0, 0).Add(new BeatwellEmitter { sound = "hum", pitch = 1.5f, volume = 2 });
        motor.Play();
        Advance(0.5);
        Scene.Destroy(motor);
        Advance(1.5);
    }

    public static void Jingle()
    {
        Begin();
        At(0, 0, 0).Add(new BeatwellEmitter { playOnEnable = "boom", spatial = false });
        At(0, 0, 0).Add(new BeatwellEmitter { playOnEnable = "hum" }).Stop();
        Advance(1);
    }

    public static void ScenesAndPauses()
    {
        Begin();
        var radio = At(0, 0, 0).Add(new BeatwellEmitter { playOnEnable = "hum", spatial = false });
        UnityEngine.Object.DontDestroyOnLoad(radio.gameObject);
        radio.onFinished.AddListener(() => Console.WriteLine("> finished"));
        Advance(0.2);
        Scene.Unload();
        Advance(0.2);
        Scene.TellAll("OnApplicationFocus", false);
        Client.StepAsync(0.2).Wait(); // Unity runs no frame now
        Scene.TellAll("OnApplicationFocus", true);
        Advance(0.2);
        Client.PauseBus("master", true);
        AudioListener.pause = true;
        Advance(0.1);
        AudioListener.pause = false;
        Advance(0.1);
        Client.PauseBus("master", false);
        radio.Stop();
        Advance(0.2);
        Until(() => !radio.IsPlaying);
        Begin().onConnected.AddListener(restarted => Console.WriteLine($"> connected {restarted}"));
        Scene.Frame();
    }

    public static void ListenerAndArea()
    {
        Begin();
        var hall = At(10, 0, 0);
        hall.Add(new Collider());
        hall.Add(new BeatwellArea { reverb = "hall", snapshot = "indoors" });
        var ears = At(10, 0, 0).Add(new BeatwellEars());
        var gun = At(10, 0, 0).Add(new BeatwellEmitter { sound = "boom" });
        Advance(0);
        gun.Play();
        Advance(4);
        ears.transform.position = gun.transform.position = new Vector3(1, 2, 3);
        // It faces +x, and leans to the right by 30 degrees.
        ears.transform.forward = new Vector3(1, 0, 0);
        ears.transform.right = new Vector3(0, -0.5f, -0.8660254f);
        ears.transform.up = new Vector3(0, 0.8660254f, -0.5f);
        gun.Play();
        Advance(1);
    }

    public static void InTheEditor()
    {
        Application.isEditor = true;
        var beatwell = new GameObject().Add(new BeatwellBehaviour { projectFolder = "sound", serverFolder = "nowhere" });
        Until(() => Client.Connected);
        Console.WriteLine($"> {Client.NamesAsync("sounds").Result.ContainsKey("boom")}");
        beatwell.OpenConsole();
        Console.ReadLine();
    }

    static BeatwellBehaviour Begin()
    {
        var flags = "--output stepped --project sound --record take.wav --journal take.cues".Split(' ');
        return new GameObject().Add(new BeatwellBehaviour { serverFolder = folder, serverFlags = flags });
    }

    static GameObject At(float x, float y, float z) => new GameObject { transform = { position = new Vector3(x, y, z) } };

    static void Until(Func<bool> isDone)
    {
        for (Scene.Frame(); !isDone(); Scene.Frame()) Thread.Sleep(10);
    }

    static void Advance(double seconds)
    {
        var end = Client.Now + 0.05;
        Until(() => Client.Connected && Client.Now > end);
        Scene.Frame();
        Client.StepAsync(seconds).Wait();
    }
}
