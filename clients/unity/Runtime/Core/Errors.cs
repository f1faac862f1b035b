using System;

namespace Beatwell
{
    /// <summary>The base of what the client throws.</summary>
    public abstract class BeatwellException : Exception
    {
        internal BeatwellException(string message) : base(message) { }
    }

    /// <summary>The server could not be reached, or did not answer in time.</summary>
    public sealed class NoServerException : BeatwellException
    {
        internal NoServerException(string message) : base(message) { }
    }

    /// <summary>The server refused something. The text is its own, and starts with the address at fault.</summary>
    public sealed class ServerException : BeatwellException
    {
        internal ServerException(string message) : base(message) { }
    }
}
