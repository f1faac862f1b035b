// The little of Unity that the package and its sample use, with a scene that calls scripts in Unity's order.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class Object
    {
        public static void DontDestroyOnLoad(GameObject thing) => thing.Lasts = true;
    }

    public class GameObject : Object
    {
        public readonly List<Component> Components = new List<Component>();
        public readonly Transform transform = new Transform();
        public bool Lasts, activeInHierarchy = true;

        public GameObject(string name = "") { }

        public T AddComponent<T>() where T : Component, new() => Add(new T());

        public T Add<T>(T component) where T : Component
        {
            component.gameObject = this;
            Components.Add(component);
            if (component is MonoBehaviour) Scene.Enter(component as MonoBehaviour);
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public bool enabled = true;
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => GetComponents<T>().First();
        public T[] GetComponents<T>() => gameObject.Components.OfType<T>().ToArray();
    }

    public class MonoBehaviour : Component { }

    public class Camera : Component
    {
        public static Camera main { get; set; }
    }

    /// <summary>A ball of radius 1.</summary>
    public class Collider : Component
    {
        public Vector3 ClosestPoint(Vector3 point)
        {
            Vector3 centre = transform.position, off = new Vector3(point.x - centre.x, point.y - centre.y, point.z - centre.z);
            return off.x * off.x + off.y * off.y + off.z * off.z <= 1 ? point : centre;
        }
    }

    public class Collider2D : Component
    {
        public bool OverlapPoint(Vector3 point) => false;
    }

    public class Transform
    {
        public Vector3 localScale, position;
        public Vector3 right = new Vector3(1, 0, 0), up = new Vector3(0, 1, 0), forward = new Vector3(0, 0, 1);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static bool operator ==(Vector3 a, Vector3 b) => a.x == b.x && a.y == b.y && a.z == b.z;
        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
        public override bool Equals(object other) => other is Vector3 && this == (Vector3)other;
        public override int GetHashCode() => x.GetHashCode();
    }

    public static class Application
    {
        public static bool isEditor { get; set; }
        public static bool runInBackground { get; set; }
        public static string streamingAssetsPath => Environment.CurrentDirectory;
        public static void OpenURL(string url) => Console.WriteLine(url);
    }

    public static class AudioListener
    {
        public static bool pause { get; set; }
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
        public static void LogWarning(object message, Object context) => Console.WriteLine(message);
    }

    public static class Scene
    {
        static readonly List<MonoBehaviour> Scripts = new List<MonoBehaviour>(), Unstarted = new List<MonoBehaviour>();

        public static void Enter(MonoBehaviour script)
        {
            Scripts.Add(script);
            Unstarted.Add(script);
            Tell(script, "Awake");
            Tell(script, "OnEnable");
        }

        public static void Frame()
        {
            foreach (var script in Unstarted.ToArray()) if (Unstarted.Remove(script)) Tell(script, "Start");
            TellAll("Update");
            TellAll("LateUpdate");
        }

        /// <summary>Destroys what a change of scene does, or with <c>all</c> what the game's end does.</summary>
        public static void Unload(bool all = false)
        {
            foreach (var script in Scripts.Where(each => all || !each.gameObject.Lasts).ToArray()) Destroy(script);
        }

        public static void Destroy(MonoBehaviour script)
        {
            script.enabled = false;
            Tell(script, "OnDisable");
            Tell(script, "OnDestroy");
            Scripts.Remove(script);
            Unstarted.Remove(script);
        }

        public static void TellAll(string message, params object[] args)
        {
            var ordered = Scripts.OrderBy(each => each.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.Order ?? 0);
            foreach (var script in ordered.ToArray()) Tell(script, message, args);
        }

        public static MethodInfo Method(MonoBehaviour script, string message) =>
            script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic);

        static void Tell(MonoBehaviour script, string message, params object[] args) =>
            Method(script, message)?.Invoke(script, args);
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public readonly int Order;
        public DefaultExecutionOrder(int order) { Order = order; }
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class ContextMenu : Attribute { public ContextMenu(string itemName) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public delegate void UnityAction<T>(T value);

    public class UnityEvent
    {
        UnityAction calls;
        public void AddListener(UnityAction call) => calls += call;
        public void Invoke() => calls?.Invoke();
    }

    public class UnityEvent<T>
    {
        UnityAction<T> calls;
        public void AddListener(UnityAction<T> call) => calls += call;
        public void Invoke(T value) => calls?.Invoke(value);
    }
}
