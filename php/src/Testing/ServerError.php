<?php

declare(strict_types=1);

namespace Cassandra\Testing;

/**
 * An error for a Rule to answer with: one method for each that the native protocol has.
 *
 * A `$consistency` is a Cassandra::CONSISTENCY_*, and by default the request's. A `$writeType` is SIMPLE, BATCH,
 * UNLOGGED_BATCH, COUNTER, BATCH_LOG, CAS, VIEW or CDC.
 */
final class ServerError
{
    /** @param array<string, mixed> $fields */
    private function __construct(
        public readonly array $fields,
    ) {}

    /** Any error by its code in the protocol. */
    public static function code(int $code, string $message = 'A test asked for this error'): self
    {
        return new self(['code' => $code, 'message' => $message]);
    }

    public static function unavailable(int $required = 1, int $alive = 0, ?int $consistency = null): self
    {
        return self::code(0x1000, 'Cannot achieve consistency level $consistency')
            ->with(['received' => $alive, 'required' => $required, 'consistency' => $consistency]);
    }

    public static function readTimeout(
        int $received = 0,
        int $required = 1,
        bool $dataPresent = false,
        ?int $consistency = null,
    ): self {
        return self::code(0x1200, "Operation timed out - received only {$received} responses.")
            ->with([
                'received' => $received,
                'required' => $required,
                'consistency' => $consistency,
                'data_present' => $dataPresent,
            ]);
    }

    public static function writeTimeout(
        int $received = 0,
        int $required = 1,
        string $writeType = 'SIMPLE',
        ?int $consistency = null,
    ): self {
        return self::code(0x1100, "Operation timed out - received only {$received} responses.")
            ->with([
                'received' => $received,
                'required' => $required,
                'consistency' => $consistency,
                'write_type' => $writeType,
            ]);
    }

    public static function readFailure(
        int $received = 0,
        int $required = 1,
        int $failures = 1,
        ?int $consistency = null,
    ): self {
        return self::code(0x1300, "Operation failed - received {$received} responses and {$failures} failures")
            ->with([
                'received' => $received,
                'required' => $required,
                'consistency' => $consistency,
                'failures' => $failures,
            ]);
    }

    public static function writeFailure(
        int $received = 0,
        int $required = 1,
        int $failures = 1,
        string $writeType = 'SIMPLE',
        ?int $consistency = null,
    ): self {
        return self::code(0x1500, "Operation failed - received {$received} responses and {$failures} failures")
            ->with([
                'received' => $received,
                'required' => $required,
                'consistency' => $consistency,
                'failures' => $failures,
                'write_type' => $writeType,
            ]);
    }

    public static function casWriteUnknown(int $received = 0, int $required = 1, ?int $consistency = null): self
    {
        return self::code(0x1700, 'CAS operation result is unknown')
            ->with(['received' => $received, 'required' => $required, 'consistency' => $consistency]);
    }

    /** @param list<string> $argumentTypes */
    public static function functionFailure(string $keyspace, string $function, array $argumentTypes = []): self
    {
        return self::code(0x1400, "execution of '{$keyspace}.{$function}' failed")
            ->with(['keyspace' => $keyspace, 'name' => $function, 'argument_types' => $argumentTypes]);
    }

    public static function alreadyExists(string $keyspace, string $table = ''): self
    {
        return self::code(0x2400, rtrim("{$keyspace}.{$table}", '.') . ' already exists')
            ->with(['keyspace' => $keyspace, 'name' => $table]);
    }

    public static function server(string $message = 'Internal server error'): self
    {
        return self::code(0x0000, $message);
    }

    public static function protocol(string $message = 'Protocol error'): self
    {
        return self::code(0x000A, $message);
    }

    public static function badCredentials(string $message = 'Authentication failed'): self
    {
        return self::code(0x0100, $message);
    }

    public static function overloaded(string $message = 'Server is in overloaded state'): self
    {
        return self::code(0x1001, $message);
    }

    public static function bootstrapping(string $message = 'Cannot read from a bootstrapping node'): self
    {
        return self::code(0x1002, $message);
    }

    public static function truncate(string $message = 'Error during truncate'): self
    {
        return self::code(0x1003, $message);
    }

    public static function cdcWriteFailure(string $message = 'The CDC log is full'): self
    {
        return self::code(0x1600, $message);
    }

    public static function syntax(string $message = 'Syntax error'): self
    {
        return self::code(0x2000, $message);
    }

    public static function unauthorized(string $message = 'No permission'): self
    {
        return self::code(0x2100, $message);
    }

    public static function invalid(string $message = 'Invalid request'): self
    {
        return self::code(0x2200, $message);
    }

    public static function configuration(string $message = 'Invalid configuration'): self
    {
        return self::code(0x2300, $message);
    }

    public static function unprepared(string $message = 'Prepared query not found'): self
    {
        return self::code(0x2500, $message);
    }

    /** @param array<string, mixed> $fields */
    private function with(array $fields): self
    {
        return new self($fields + $this->fields);
    }
}
