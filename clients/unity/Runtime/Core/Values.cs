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

    /// <summary>A number or a word: a beat or the name of a section, or a parameter's value or label.</summary>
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

    /// <summary>A press against its target. Late is positive; the grade is perfect, good, ok or miss.</summary>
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

    /// <summary>One difficulty of a chart. Level is the chart's own rating, or 0.</summary>
    public sealed class Part
    {
        public int Level { get; internal set; }
        public int Lanes { get; internal set; }
        public int Notes { get; internal set; }
        public string Name { get; internal set; }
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

        // The rest are those of a track with a chart. Their seconds are places in its recording.
        public double Seconds { get; internal set; }
        public double OffsetSeconds { get; internal set; }
        public double PreviewSeconds { get; internal set; }
        public double PreviewBeat { get; internal set; }
        public string Title { get; internal set; }
        public string Artist { get; internal set; }
        public IReadOnlyList<Part> Parts { get; internal set; }
    }

    /// <summary>Each tempo, each stop's seconds and each meter by its beat, and each section's beat.</summary>
    public sealed class TrackMap
    {
        public SortedDictionary<double, double> Tempos { get; } = new SortedDictionary<double, double>();
        public SortedDictionary<double, double> Stops { get; } = new SortedDictionary<double, double>();
        public SortedDictionary<double, Meter> Meters { get; } = new SortedDictionary<double, Meter>();
        public Dictionary<string, double> Sections { get; } = new Dictionary<string, double>();
        public double EndBeat { get; }

        internal int Count => Tempos.Count + Stops.Count + Meters.Count + Sections.Count;

        internal TrackMap(IEnumerable<Message> replies)
        {
            foreach (var reply in replies)
            {
                var parts = reply.Shape.Split(',');
                for (var at = 0; parts[0] == "/map/tempos" && at < parts[1].Length; at += 3)
                    Tempos[reply.Beat(at)] = reply.Number(at + 2);
                for (var at = 0; parts[0] == "/map/stops" && at < parts[1].Length; at += 3)
                    Stops[reply.Beat(at)] = reply.Number(at + 2);
                for (var at = 0; parts[0] == "/map/meters" && at < parts[1].Length; at += 4)
                    Meters[reply.Beat(at)] = new Meter { Upper = reply.Int(at + 2), Lower = reply.Int(at + 3) };
                if (parts[0] == "/map/section") Sections[reply.Text(2)] = reply.Beat(0);
                if (parts[0] == "/map/end") EndBeat = reply.Beat(1);
            }
        }
    }

    /// <summary>A time signature: 6/8 has an Upper of 6.</summary>
    public struct Meter
    {
        public int Upper { get; internal set; }
        public int Lower { get; internal set; }
    }

    /// <summary>Instance is different for each server process.</summary>
    public sealed class Identity
    {
        public int Instance { get; internal set; }
        public string Version { get; internal set; }
    }
}
