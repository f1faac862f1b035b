using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>The way out for a client's commands: each is remembered, and is sent at once or with its frame.</summary>
    /// <remarks>Any thread may call it. Lock it to touch its fields.</remarks>
    internal sealed class Outbox
    {
        const string Master = "master";

        public readonly GameState State = new GameState();
        /// <summary>These hold their own places, which change too often to be remembered as commands.</summary>
        public readonly HashSet<Emitter> Emitters = new HashSet<Emitter>();
        public Ears Ears;
        /// <summary>A launched server is on its way. Commands are only remembered, or it would get them twice.</summary>
        public bool IsStarting;
        public bool Restores = true;
        public bool IsSuspended;

        readonly Frame frame = new Frame();
        readonly Action<byte[], int, int> transmit;
        int openFrames;

        public Outbox(Action<byte[], int, int> transmit) => this.transmit = transmit;

        public void Send(string address, object[] args)
        {
            args = Osc.Plain(args);
            lock (this)
            {
                if (address == "/emitters/move" && args.Length % 4 == 0)
                    for (var first = 0; first < args.Length; first += 4) Add("/emitter/move", args.Skip(first).Take(4).ToArray());
                else Add(address, args);
                if (address == "/bus/pause" && IsSuspended) frame.Add(address, new object[] { Master, true });
                FlushOutsideFrames();
            }
        }

        /// <summary>With no time it joins the frame that is open. Otherwise it goes as it is.</summary>
        public void SendBundle(List<KeyValuePair<string, object[]>> commands, DateTimeOffset? heardAt)
        {
            var packet = Osc.EncodeBundle(commands.Select(each => Osc.Encode(each.Key, each.Value)), heardAt);
            lock (this)
            {
                var joins = openFrames > 0 && heardAt == null;
                foreach (var each in commands)
                {
                    if (joins) Send(each.Key, each.Value);
                    else State.Remember(each.Key, Osc.Plain(each.Value), Wire.Now);
                }
                if (joins || IsStarting) return;
                Flush();
                transmit(packet, 0, packet.Length);
            }
        }

        public void Move(Emitter emitter, double x, double y, double z)
        {
            lock (this)
            {
                if (!frame.TryMove(emitter.Key, emitter.IdBytes, x, y, z))
                    frame.Add("/emitter/move", new object[] { emitter.Id, x, y, z });
                FlushOutsideFrames();
            }
        }

        public void MoveListener(Ears ears, double[] pose)
        {
            lock (this)
            {
                Ears = ears;
                frame.AddListener(pose);
                FlushOutsideFrames();
            }
        }

        /// <summary>Pauses the master bus, or gives it back the pause that the game itself asked for.</summary>
        public void Suspend(bool on)
        {
            lock (this)
            {
                if (on == IsSuspended) return;
                IsSuspended = on;
                var own = State.Newest("pause", Master, "0")?.LastOrDefault() ?? false;
                Tell(new[] { new[] { "/bus/pause", Master, on ? true : own } });
                Flush(); // the game may get no further frame
            }
        }

        public void BeginFrame()
        {
            lock (this) openFrames++;
        }

        public void EndFrame()
        {
            lock (this)
            {
                openFrames = Math.Max(0, openFrames - 1);
                FlushOutsideFrames();
            }
        }

        public void Flush()
        {
            lock (this) frame.Take(IsStarting ? null : transmit);
        }

        public void Restore(bool restarted, double? beat)
        {
            lock (this)
            {
                IsStarting = false;
                if (!Restores) return;
                frame.Take(null); // the state has what lasts of it
                openFrames++;
                Tell(State.Restoring(Wire.Now, restarted, beat));
                foreach (var emitter in Emitters) emitter.SendPlaceAgain();
                Ears?.SendAgain();
                if (IsSuspended) frame.Add("/bus/pause", new object[] { Master, true });
                openFrames--;
                Flush();
            }
        }

        public void OnRefusal(string text)
        {
            lock (this) Tell(State.OnRefusal(text, Wire.Now));
        }

        void Add(string address, object[] args)
        {
            frame.Add(address, args);
            State.Remember(address, args, Wire.Now);
        }

        void Tell(IEnumerable<object[]> commands)
        {
            foreach (var words in commands) frame.Add((string)words[0], words.Skip(1).ToArray());
            FlushOutsideFrames();
        }

        void FlushOutsideFrames()
        {
            if (openFrames == 0) Flush();
        }
    }
}
