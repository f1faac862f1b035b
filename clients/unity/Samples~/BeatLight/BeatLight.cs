using System;
using Beatwell;
using UnityEngine;

/// <summary>Put it on a cube: it starts a track, and pulses to the beat.</summary>
[RequireComponent(typeof(BeatwellBehaviour))]
public sealed class BeatLight : MonoBehaviour
{
    BeatwellBehaviour beatwell;

    void Awake()
    {
        beatwell = GetComponent<BeatwellBehaviour>();
        beatwell.onBeat.AddListener(beat => Debug.Log($"beat {beat}"));
    }

    // The client keeps these for a server that is still starting, and for one that restarts.
    void Start()
    {
        beatwell.Client.Start("sunrise hop");
        beatwell.Client.At(8).SetTerrain("sea");
    }

    void Update()
    {
        // Take the fraction as a double: a float is too coarse for a late beat.
        var beat = beatwell.Client.Beat;
        transform.localScale = Vector3.one * (1.5f - 0.5f * (float)(beat - Math.Floor(beat)));
    }
}
