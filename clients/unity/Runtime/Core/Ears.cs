using System;

namespace Beatwell
{
    /// <summary>The listener, who hears the emitters.</summary>
    public sealed class Ears
    {
        readonly Commands client;
        readonly Follower follower = new Follower(6);

        public Ears(Commands client) => this.client = client ?? throw new ArgumentNullException(nameof(client));

        /// <summary>
        /// Call it in each frame. Angles are in degrees. At heading 0 it faces +y, and headings go clockwise.
        /// Positive pitch looks up, and positive roll drops the right ear.
        /// </summary>
        public void Follow(double x, double y, double z = 0, double heading = 0, double pitch = 0, double roll = 0)
        {
            follower.Set(0, x, y, z);
            follower.Set(3, heading, pitch, roll);
            if (follower.IsDue(client, false)) SendAgain();
        }

        /// <summary>A teleport, with no glide and no Doppler.</summary>
        public void Jump(double x, double y, double z = 0)
        {
            follower.Set(0, x, y, z);
            client.JumpListener(x, y, z);
        }

        internal void SendAgain()
        {
            var pose = follower.Pose;
            if (client is BeatwellClient) ((BeatwellClient)client).Outbox.MoveListener(this, pose);
            else client.MoveListener(pose[0], pose[1], pose[2], pose[3], pose[4], pose[5]);
        }
    }
}
