using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Beatwell;

/// <summary>Gives the lines of steps.txt to a clock and an agenda, and prints what they say.</summary>
static class Replay
{
    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var clock = new BeatClock();
        var agenda = new Agenda();
        foreach (var line in File.ReadLines("steps.txt"))
        {
            var kind = line.Split(' ')[0];
            var numbers = line.Split(' ').Skip(1).Select(double.Parse).ToArray();
            var now = numbers[0];
            if (kind == "poll") clock.OnPoll(numbers[1], now, At(numbers, 2));
            else if (kind == "transport") clock.OnTransport(now, At(numbers, 1), numbers[6]);
            else if (kind == "reset") clock.Reset();
            else if (kind == "read") Console.WriteLine($"[{clock.Beat(now):R}, {clock.Bpm:R}, {clock.Run}]");
            else if (kind == "take") Console.WriteLine($"[{string.Join(",", agenda.Take(now).Select(e => e.HeardAt))}]");
            else
            {
                var news = Make(kind, (int)numbers[1]);
                news.HeardAt = now;
                agenda.Add(news, 0.01);
            }
        }
    }

    static Position At(double[] numbers, int first) => new Position(
        numbers[first] + numbers[first + 1],
        numbers[first + 2],
        (TransportState)numbers[first + 3],
        (int)numbers[first + 4]);

    static BeatwellEvent Make(string kind, int number)
    {
        switch (kind)
        {
            case "beat": return new BeatEvent { Beat = number };
            case "terrain": return new TerrainEvent { Name = $"{number}" };
            case "run": return new TransportEvent { Position = new Position(0, 120, TransportState.Playing, number) };
            case "end": return new EndEvent();
            case "cancel": return new CancelEvent();
            case "bar": return new BarEvent { Bar = number, Beats = 4 };
            case "section": return new SectionEvent { Name = $"{number}" };
            case "void": return new VoidEvent { Sound = (SoundEvent)Make("sound", number) };
            default: return new SoundEvent { Name = $"{number}", Gain = 1 };
        }
    }
}
