using System;
using UnityEngine;

namespace Beatwell
{
    /// <summary>The listener. Add one to the player or the camera.</summary>
    [AddComponentMenu("Audio/Beatwell Ears")]
    public sealed class BeatwellEars : MonoBehaviour
    {
        public BeatwellBehaviour beatwell;

        [Tooltip("Off, it always faces ahead, as suits a player whose sprite is flipped or turned.")]
        public bool turns = true;

        BeatwellClient client;
        Ears ears;

        void LateUpdate()
        {
            if (beatwell == null) beatwell = FindAnyObjectByType<BeatwellBehaviour>();
            if (beatwell == null || beatwell.Client == null || !beatwell.Client.Connected) return;
            if (client != beatwell.Client) ears = new Ears(client = beatwell.Client);
            Vector3 place = beatwell.PlaceOf(transform), right = transform.right;
            var heading = turns ? Math.Atan2(-(beatwell.is2D ? right.y : right.z), right.x) * 180 / Math.PI : 0;
            ears.Follow(place.x, place.y, place.z, heading);
        }
    }
}
