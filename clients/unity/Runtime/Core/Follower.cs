using System.Linq;

namespace Beatwell
{
    /// <summary>Says when a place that a game reports in each frame is worth sending.</summary>
    internal sealed class Follower
    {
        const double ShortestGapSeconds = 0.03;
        const double ResendSeconds = 1; // in case the last was lost

        double[] sent = new double[0];
        double sentAt = double.NegativeInfinity;

        public bool IsDue(bool urgent, params double[] pose)
        {
            var waited = Wire.Now - sentAt;
            if (!urgent && waited < (pose.SequenceEqual(sent) ? ResendSeconds : ShortestGapSeconds)) return false;
            sent = pose;
            sentAt = Wire.Now;
            return true;
        }
    }
}
