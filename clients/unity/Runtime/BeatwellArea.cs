using UnityEngine;

namespace Beatwell
{
    /// <summary>
    /// Gives the emitters inside its object's colliders a room, and puts a snapshot on while the listener is inside.
    /// Make the colliders triggers. A mesh collider must be convex.
    /// </summary>
    [AddComponentMenu("Audio/Beatwell Area")]
    public sealed class BeatwellArea : MonoBehaviour
    {
        [Tooltip("The name of a reverb in the Beatwell project. Leave it empty to give no room.")]
        public string reverb = "";

        [Tooltip("How much of each sound goes to that reverb."), Range(0, 1)]
        public float send = 0.3f;

        [Tooltip("The name of a snapshot in the Beatwell project. It fades in its own time.")]
        public string snapshot = "";

        [Tooltip("Where areas overlap, the highest gives the room.")]
        public int priority;

        Rooms rooms;
        Collider[] solids;
        Collider2D[] flats;

        internal bool Contains(Vector3 position)
        {
            foreach (var solid in solids)
                if (solid != null && solid.enabled && solid.ClosestPoint(position) == position) return true;
            foreach (var flat in flats)
                if (flat != null && flat.OverlapPoint(position)) return true;
            return false;
        }

        void OnEnable()
        {
            solids = GetComponents<Collider>();
            flats = GetComponents<Collider2D>();
            if (solids.Length + flats.Length == 0) Debug.LogWarning("Beatwell: an area needs a collider", this);
            rooms = BeatwellHost.Instance.Rooms;
            rooms.Areas.Add(this);
            rooms.IsUsed = true;
        }

        void OnDisable() => rooms.Areas.Remove(this);
    }
}
