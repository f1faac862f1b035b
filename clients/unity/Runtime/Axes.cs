using System;
using UnityEngine;

namespace Beatwell
{
    /// <summary>From Unity's axes to the server's, where +y is ahead and +z is up.</summary>
    internal struct Axes
    {
        public bool Is2D;
        public float Units;

        public Vector3 PlaceOf(Vector3 position) =>
            (Is2D ? new Vector3(position.x, position.y, 0) : new Vector3(position.x, position.z, position.y)) * Units;

        /// <summary>Heading, pitch and roll in degrees. Ahead is forward in 3D, and up in 2D.</summary>
        public Vector3 AnglesOf(Transform thing)
        {
            Vector3 right = thing.right, forward = thing.forward;
            if (Is2D) return new Vector3(Degrees(-right.y, right.x), 0, 0);
            var level = Math.Sqrt(forward.x * forward.x + forward.z * forward.z);
            var pitch = Degrees(forward.y, level);
            if (level < 1e-4) return new Vector3(Degrees(-right.z, right.x), pitch, 0); // straight up or down
            return new Vector3(Degrees(forward.x, forward.z), pitch, Degrees(-right.y, thing.up.y));
        }

        static float Degrees(double y, double x) => (float)(Math.Atan2(y, x) * 180 / Math.PI);
    }
}
