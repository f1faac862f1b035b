using UnityEngine;

namespace Beatwell
{
    /// <summary>The listener, in place of the main camera. Of several, the last to be enabled is the one.</summary>
    [AddComponentMenu("Audio/Beatwell Ears")]
    public sealed class BeatwellEars : MonoBehaviour
    {
        [Tooltip("The scene's Beatwell component, for your own scripts. It may be left empty.")]
        public BeatwellBehaviour beatwell;

        [Tooltip("Off, it always faces ahead, as suits a player whose sprite is flipped or turned.")]
        public bool turns = true;

        BeatwellHost host;

        /// <summary>Call it in the frame of a teleport, so that the move has no glide and no Doppler.</summary>
        public void Jump()
        {
            if (host != null) host.ListenerJumps = true;
        }

        void OnEnable()
        {
            host = BeatwellHost.Instance;
            host.Listeners.Add(this);
        }

        void OnDisable()
        {
            if (host != null) host.Listeners.Remove(this);
        }
    }
}
