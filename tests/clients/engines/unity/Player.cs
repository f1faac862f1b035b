using System;
using System.Reflection;
using System.Threading;
using Beatwell;
using UnityEngine;

/// <summary>Plays the sample in Unity's order of calls, until the sea is heard.</summary>
static class Player
{
    static void Main(string[] args)
    {
        var beatwell = new BeatwellBehaviour();
        if (!int.TryParse(args[0], out beatwell.port)) beatwell.serverFolder = args[0];
        MonoBehaviour.Components.Add(beatwell);
        MonoBehaviour.Components.Add(new BeatLight());
        var playing = true;
        beatwell.onTerrain.AddListener(name => playing &= name != "sea");
        beatwell.onServerFailed.AddListener(text => playing = false);
        Tell("Awake");
        Tell("OnEnable");
        for (; playing; Thread.Sleep(16)) Tell("Update");
        Tell("OnDisable");
    }

    static void Tell(string message)
    {
        foreach (var component in MonoBehaviour.Components)
            component.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(component, null);
    }
}
