namespace Beatwell
{
    /// <summary>Holds the place that a game reports in each frame, and says when it is worth sending.</summary>
    internal sealed class Follower
    {
        const double ShortestGapSeconds = 0.03;
        const double ResendSeconds = 1; // in case the last was lost

        public readonly double[] Pose;
        public bool IsPlaced;

        bool hasChanged;
        double sentAt = double.NegativeInfinity;

        public Follower(int size) => Pose = new double[size];

        public void Set(int first, double a, double b, double c)
        {
            hasChanged |= Pose[first] != a || Pose[first + 1] != b || Pose[first + 2] != c;
            Pose[first] = a;
            Pose[first + 1] = b;
            Pose[first + 2] = c;
            IsPlaced = true;
        }

        /// <summary>If it is, it counts as sent.</summary>
        public bool IsDue(Commands client, bool isUrgent)
        {
            var now = (client as BeatwellClient)?.FrameTime ?? Wire.Now;
            if (now - sentAt < (!hasChanged ? ResendSeconds : isUrgent ? 0 : ShortestGapSeconds)) return false;
            hasChanged = false;
            sentAt = now;
            return true;
        }
    }
}
