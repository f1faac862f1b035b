namespace Beatwell
{
    /// <summary>What a client is told.</summary>
    public abstract class BeatwellEvent
    {
        /// <summary>When it reaches the ear, on the clock of <see cref="BeatwellClient.Now"/>.</summary>
        public double HeardAt { get; internal set; }

        /// <summary>For the events that the server can take back: the same for each copy of one.</summary>
        internal virtual string Key => null;

        /// <summary>Whether a cancel voids it. A sound is voided by a message of its own.</summary>
        internal bool IsMusic => Key != null && !(this is SoundEvent);

        /// <summary>Null for a message that is no event.</summary>
        internal static BeatwellEvent Read(Message message, double sentAt)
        {
            switch (message.Shape)
            {
                case "/event/beat,if":
                    return new BeatEvent { Beat = message.Int(0), HeardAt = sentAt + message.Number(1) };
                case "/event/transport,iffiif":
                    return new TransportEvent { Position = message.Position(0), HeardAt = sentAt + message.Number(5) };
                case "/event/terrain,fs":
                    return new TerrainEvent { Name = message.Text(1), HeardAt = sentAt + message.Number(0) };
                case "/event/sound,fffs":
                case "/event/void,fffs":
                    var sound = new SoundEvent
                    {
                        Name = message.Text(3),
                        Pan = message.Number(1),
                        Gain = message.Number(2),
                        HeardAt = sentAt + message.Number(0),
                    };
                    if (message.Shape == "/event/sound,fffs") return sound;
                    return new VoidEvent { Sound = sound, HeardAt = sound.HeardAt };
                case "/event/bar,iff":
                    return new BarEvent
                    {
                        Bar = message.Int(0),
                        Beats = message.Number(1),
                        HeardAt = sentAt + message.Number(2),
                    };
                case "/event/section,fs":
                    return new SectionEvent { Name = message.Text(1), HeardAt = sentAt + message.Number(0) };
                case "/event/emitter,fs":
                    return new EmitterEvent { Id = message.Text(1), HeardAt = sentAt + message.Number(0) };
                case "/event/line,ffs":
                    return new LineEvent
                    {
                        Name = message.Text(2),
                        Seconds = message.Number(1),
                        HeardAt = sentAt + message.Number(0),
                    };
                case "/event/miss,ifis":
                    return new MissEvent
                    {
                        Beat = message.Beat(0),
                        Midi = message.Int(2),
                        Part = message.Text(3),
                        HeardAt = sentAt,
                    };
                case "/event/end,f":
                    return new EndEvent { HeardAt = sentAt + message.Number(0) };
                case "/event/cancel,f":
                    return new CancelEvent { HeardAt = sentAt + message.Number(0) };
                case "/calibrated,ff":
                    return new CalibratedEvent
                    {
                        LatencyMs = message.Number(0),
                        SpreadMs = message.Number(1),
                        HeardAt = sentAt,
                    };
                case "/error,s":
                    return new ErrorEvent { Text = message.Text(0), HeardAt = sentAt };
                default:
                    return null;
            }
        }
    }

    public sealed class BeatEvent : BeatwellEvent
    {
        public int Beat { get; internal set; }
        internal override string Key => $"beat {Beat}";
    }

    /// <summary>A bar line. Bars count from 0, and Beats is the length of this one.</summary>
    public sealed class BarEvent : BeatwellEvent
    {
        public int Bar { get; internal set; }
        public double Beats { get; internal set; }
        internal override string Key => $"bar {Bar}";
    }

    public sealed class SectionEvent : BeatwellEvent
    {
        public string Name { get; internal set; }
        internal override string Key => $"section {Name}";
    }

    /// <summary>The last sound of this emitter ends.</summary>
    public sealed class EmitterEvent : BeatwellEvent
    {
        public string Id { get; internal set; }
    }

    /// <summary>For subtitles: a sound starts on a bus with a queue. It comes again with 0 Seconds if cut short.</summary>
    public sealed class LineEvent : BeatwellEvent
    {
        public string Name { get; internal set; }
        public double Seconds { get; internal set; }
    }

    /// <summary>The server takes back a sound that it announced.</summary>
    internal sealed class VoidEvent : BeatwellEvent
    {
        public SoundEvent Sound;
    }

    /// <summary>A start, stop, pause, resume, seek or change of speed.</summary>
    public sealed class TransportEvent : BeatwellEvent
    {
        public Position Position { get; internal set; }
    }

    public sealed class TerrainEvent : BeatwellEvent
    {
        public string Name { get; internal set; }
        internal override string Key => $"terrain {Name}";
    }

    /// <summary>Any sound but the music's notes.</summary>
    public sealed class SoundEvent : BeatwellEvent
    {
        public string Name { get; internal set; }
        public double Pan { get; internal set; }
        public double Gain { get; internal set; }

        internal override string Key => $"sound {Name} {Pan} {Gain}";
    }

    /// <summary>The player let a note pass, in a part that Judge has turned on.</summary>
    public sealed class MissEvent : BeatwellEvent
    {
        public double Beat { get; internal set; }
        public int Midi { get; internal set; }
        public string Part { get; internal set; }
    }

    /// <summary>The track's last bar line.</summary>
    public sealed class EndEvent : BeatwellEvent
    {
        internal override string Key => "end";
    }

    /// <summary>Music events that were taken ahead of time, and are due from HeardAt on, are void.</summary>
    public sealed class CancelEvent : BeatwellEvent { }

    public sealed class CalibratedEvent : BeatwellEvent
    {
        public double LatencyMs { get; internal set; }
        public double SpreadMs { get; internal set; }
    }

    /// <summary>The server refused a message, from this client or another.</summary>
    public sealed class ErrorEvent : BeatwellEvent
    {
        public string Text { get; internal set; }
    }

    /// <summary>The server answers. One that came late or has restarted has just been given the game's state.</summary>
    public sealed class ConnectedEvent : BeatwellEvent
    {
        public bool Restarted { get; internal set; }
    }

    /// <summary>A launched server did not start, or keeps dying. The text says why, and can be shown.</summary>
    public sealed class ServerFailedEvent : BeatwellEvent
    {
        public string Text { get; internal set; }
    }

    /// <summary>The server has stopped answering, or never did.</summary>
    public sealed class DisconnectedEvent : BeatwellEvent { }
}
