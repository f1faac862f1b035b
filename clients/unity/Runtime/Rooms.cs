using System.Collections.Generic;
using UnityEngine;

namespace Beatwell
{
    /// <summary>Finds the area that gives a place its room, and gives the listener its areas' snapshots.</summary>
    internal sealed class Rooms
    {
        public readonly List<BeatwellArea> Areas = new List<BeatwellArea>();
        /// <summary>False until an area is first enabled.</summary>
        public bool IsUsed;

        List<string> snapshots = new List<string>(), wanted = new List<string>();

        /// <summary>Of those with a reverb, the one with the highest priority. Null outside them all.</summary>
        public BeatwellArea RoomAt(Vector3 position)
        {
            BeatwellArea chosen = null;
            foreach (var area in Areas)
            {
                var isBetter = !string.IsNullOrEmpty(area.reverb) && (chosen == null || area.priority > chosen.priority);
                if (isBetter && area.Contains(position)) chosen = area;
            }
            return chosen;
        }

        public void PlaceListener(Transform listener, Commands client)
        {
            wanted.Clear();
            foreach (var area in Areas)
            {
                var isNew = listener != null && !string.IsNullOrEmpty(area.snapshot) && !wanted.Contains(area.snapshot);
                if (isNew && area.Contains(listener.position)) wanted.Add(area.snapshot);
            }
            foreach (var name in snapshots) if (!wanted.Contains(name)) client.SetSnapshot(name, 0);
            foreach (var name in wanted) if (!snapshots.Contains(name)) client.SetSnapshot(name, 1);
            var before = snapshots;
            snapshots = wanted;
            wanted = before;
        }
    }
}
