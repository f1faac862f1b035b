using System.Collections.Generic;

namespace Beatwell
{
    public enum TransportState { Stopped, Playing, Paused }

    /// <summary>A track, terrain, sound or other name: a string, or the id that the project gives it.</summary>
    public struct Name
    {
        internal object Value;

        public static implicit operator Name(string text) => new Name { Value = text };
        public static implicit operator Name(int id) => new Name { Value = id };
        public override string ToString() => $"{Value}";
    }

    /// <summary>A place in the music: a beat, or the name of a section.</summary>
    public struct Mark
    {
        internal object Value;

        public static implicit operator Mark(double beat) => new Mark { Value = beat };
        public static implicit operator Mark(string section) => new Mark { Value = section };
        public override string ToString() => $"{Value}";
    }

    /// <summary>The terrain that begins at a beat.</summary>
    public struct Zone
    {
        public double Beat { get; }
        public Name Terrain { get; }

        public Zone(double beat, Name terrain)
        {
            Beat = beat;
            Terrain = terrain;
        }
    }

    /// <summary>Where a wall is, in tiles from the player.</summary>
    public struct Wall
    {
        public double Dx { get; }
        public double Dy { get; }

        public Wall(double dx, double dy)
        {
            Dx = dx;
            Dy = dy;
        }
    }

    /// <summary>Where the music is. Bpm includes the speed, and Run changes at each start, seek and stop.</summary>
    public struct Position
    {
        public double Beat { get; }
        public double Bpm { get; }
        public TransportState State { get; }
        public int Run { get; }

        public Position(double beat, double bpm, TransportState state, int run)
        {
            Beat = beat;
            Bpm = bpm;
            State = state;
            Run = run;
        }
    }

    /// <summary>A press against its nearest target. Late is positive; the grade is perfect, good, ok or miss.</summary>
    public sealed class Judgement
    {
        public double Beat { get; internal set; }
        public double ErrorMs { get; internal set; }
        public string Grade { get; internal set; }
    }

    public sealed class Note
    {
        public double Beat { get; internal set; }
        public int Midi { get; internal set; }
        public double LengthBeats { get; internal set; }
        public string Part { get; internal set; }
    }

    public sealed class Track
    {
        public int Id { get; internal set; }
        public double Bpm { get; internal set; }
        public int Bars { get; internal set; }
        public int RootMidi { get; internal set; }
        public double Easiest { get; internal set; }
        public double Hardest { get; internal set; }
        public string Name { get; internal set; }

        /// <summary>The track's own plan.</summary>
        public IReadOnlyList<Zone> Zones { get; internal set; }
    }

    /// <summary>Instance is different for each server process.</summary>
    public sealed class Identity
    {
        public int Instance { get; internal set; }
        public string Version { get; internal set; }
    }
}
