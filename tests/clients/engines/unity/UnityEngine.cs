// The little of Unity that the package and its sample use.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object { }

    public class MonoBehaviour : Object
    {
        public static readonly List<MonoBehaviour> Components = new List<MonoBehaviour>();
        public Transform transform { get; } = new Transform();
        public T GetComponent<T>() => Components.OfType<T>().First();
        public static T FindAnyObjectByType<T>() => Components.OfType<T>().FirstOrDefault();
        public bool isActiveAndEnabled { get; set; } = true;
    }

    public class Transform
    {
        public Vector3 localScale { get; set; }
        public Vector3 position { get; set; }
        public Vector3 right { get; set; } = new Vector3(1, 0, 0);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 one => new Vector3 { x = 1 };
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
    }

    public static class Application
    {
        public static string streamingAssetsPath => Environment.CurrentDirectory;
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
        public static void LogWarning(object message, Object context) => Console.WriteLine(message);
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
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
