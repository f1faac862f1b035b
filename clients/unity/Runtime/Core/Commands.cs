using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>Every command of the protocol as a method. None of them waits for the server.</summary>
    public abstract class Commands
    {
        /// <summary>Any command, by its OSC address.</summary>
        public abstract void Send(string address, params object[] args);

        /// <summary>The same commands, run on that beat: <c>client.At(64).SetTerrain("sea")</c>.</summary>
        public Commands At(double beat) =>
            new Routed((address, args) => Send("/at", new object[] { beat, address }.Concat(args).ToArray()));

        /// <summary>The same commands, run on the next beat.</summary>
        public Commands NextBeat() => new Routed((address, args) => Send("/next/beat" + address, args));

        /// <summary>The same commands, run on the next bar line.</summary>
        public Commands NextBar() => new Routed((address, args) => Send("/next/bar" + address, args));

        /// <summary>Starts the music: track 1, unless told. A negative beat gives a count-in.</summary>
        public void Start(Name track = default(Name), double beat = 0, double speed = 1) =>
            Send("/beat/start", track.Value ?? 1, beat, speed);

        public void Stop() => Send("/beat/stop");
        public void Pause() => Send("/beat/pause");
        public void Resume() => Send("/beat/resume");
        public void Seek(double beat) => Send("/beat/seek", beat);
        public void SetSpeed(double multiplier) => Send("/beat/speed", multiplier);
        public void SetBpm(double bpm) => Send("/beat/bpm", bpm);
        public void SetTerrain(Name name) => Send("/terrain", name);
        public void SetFever(bool on) => Send("/fever", on);

        /// <summary>Replaces the boundaries, each of which is played into.</summary>
        public void SetZones(IEnumerable<Zone> zones) =>
            Send("/zones", zones.SelectMany(zone => new object[] { zone.Beat, zone.Terrain }).ToArray());

        public void StartAmbience(Name name = default(Name)) => Send("/ambience/start", name.Value ?? "cave");
        public void StopAmbience() => Send("/ambience/stop");
        public void PauseAmbience() => Send("/ambience/pause");
        public void ResumeAmbience() => Send("/ambience/resume");
        public void SetTension(double target) => Send("/tension", target);

        /// <summary>Adds or moves a hunter, in tiles from the player. Fine at frame rate.</summary>
        public void SetHunter(int id, Name kind, double dx, double dy, bool alert = false) =>
            Send("/hunter", id, kind, dx, dy, alert);

        /// <summary>One, or all.</summary>
        public void RemoveHunter(int? id = null) =>
            Send("/hunter/remove", id.HasValue ? new object[] { id.Value } : new object[0]);

        public void Ping(params double[] distances) => Send("/ping", distances.Cast<object>().ToArray());

        /// <summary>A ping whose echoes come from each wall's side.</summary>
        public void PingWalls(IEnumerable<Wall> walls) =>
            Send("/ping/walls", walls.SelectMany(wall => new object[] { wall.Dx, wall.Dy }).ToArray());

        public void SetFlashlight(bool on) => Send("/flashlight", on);
        public void Death() => Send("/death");

        public void Play(Name name, double gain = 1, double pan = 0, double semitones = 0) =>
            Send("/play", name, gain, pan, semitones);

        /// <summary>Plays a sound, panned and attenuated by its position.</summary>
        public void Place(Name name, double dx, double dy) => Send("/place", name, dx, dy);

        public void SetParam(Name name, double value) => Send("/param", name, value);
        public void SetBed(Name name, double gain) => Send("/bed", name, gain);

        /// <summary>Of a bus, or of a part of the music.</summary>
        public void SetVolume(Name name, double gain) => Send("/volume", name, gain);

        public void Muffle(double hz, double? seconds = null) =>
            Send("/muffle", seconds.HasValue ? new object[] { hz, seconds.Value } : new object[] { hz });

        /// <summary>Silence and a fresh state. The latency stays.</summary>
        public void Reset() => Send("/reset");

        /// <summary>The delay between the device and the ear.</summary>
        public void SetLatency(double ms) => Send("/latency", ms);

        public void StartCalibration() => Send("/calibrate/start");
        public void StopCalibration() => Send("/calibrate/stop");
    }

    /// <summary>Commands that go to a function, to be wrapped or collected.</summary>
    internal sealed class Routed : Commands
    {
        readonly Action<string, object[]> route;

        public Routed(Action<string, object[]> route)
        {
            this.route = route;
        }

        public override void Send(string address, params object[] args) => route(address, args);
    }
}
