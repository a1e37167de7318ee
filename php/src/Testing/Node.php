<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use RuntimeException;

/** A `cassandra-node` on a free loopback port. It runs until stop(), or until this object is destroyed. */
final class Node
{
    private const START_TIMEOUT_SECONDS = 60;

    private const SIGKILL = 9;

    private readonly int|false $owner;

    /**
     * @param resource|null $process
     * @param array<array-key, resource> $pipes
     */
    private function __construct(
        private mixed $process,
        private readonly array $pipes,
        public readonly string $host,
        public readonly int $port,
    ) {
        $this->owner = getmypid();
    }

    /**
     * Starts a node and waits until it accepts connections.
     *
     * @param list<string> $options further arguments of `cassandra-node serve`, such as `['--init', 'schema.cql']`
     * @param string|null $program the node's path; by default CASSANDRA_NODE, or else `cassandra-node` on PATH
     *
     * @throws RuntimeException if the node does not start, with what it printed
     */
    public static function start(array $options = [], ?string $program = null): self
    {
        $program ??= self::defaultProgram();
        // A file, unlike a pipe, never fills up and blocks the node.
        $errors = tmpfile();
        if ($errors === false) {
            throw new RuntimeException('Cannot create a temporary file in ' . sys_get_temp_dir());
        }
        $pipes = [];
        $command = [self::locate($program), 'serve', '--port', '0', ...$options];
        $process = proc_open($command, [['pipe', 'r'], ['pipe', 'w'], $errors], $pipes);
        if ($process === false || !isset($pipes[1])) {
            throw new RuntimeException("Cannot run {$program}");
        }

        $address = [];
        if (preg_match('/^ready (\S+):(\d+)/', self::firstLine($pipes[1]), $address) !== 1) {
            self::end($process, $pipes);
            rewind($errors);

            throw new RuntimeException("{$program} did not start: " . trim((string) stream_get_contents($errors)));
        }

        return new self($process, $pipes, $address[1], (int) $address[2]);
    }

    /** A new cluster builder that points at this node. */
    public function builder(): \Cassandra\Cluster\Builder
    {
        return \Cassandra::cluster()->withContactPoints($this->host)->withPort($this->port);
    }

    /** Stops the node and waits until it is gone. In a forked child it does nothing: the node is the parent's. */
    public function stop(): void
    {
        if ($this->process !== null && $this->owner === getmypid()) {
            self::end($this->process, $this->pipes);
            $this->process = null;
        }
    }

    public function __destruct()
    {
        $this->stop();
    }

    private function __clone() {}

    private static function defaultProgram(): string
    {
        $configured = (string) getenv('CASSANDRA_NODE');

        return $configured === '' ? 'cassandra-node' : $configured;
    }

    private static function locate(string $program): string
    {
        $directories = str_contains($program, '/') ? [''] : explode(PATH_SEPARATOR, (string) getenv('PATH'));
        foreach ($directories as $directory) {
            $path = $directory === '' ? $program : "{$directory}/{$program}";
            if (is_file($path) && is_executable($path)) {
                return $path;
            }
        }

        throw new RuntimeException("Cannot find {$program}: put cassandra-node on PATH, or its path in CASSANDRA_NODE");
    }

    /** @param resource $pipe */
    private static function firstLine(mixed $pipe): string
    {
        $readable = [$pipe];
        $none = null;

        $ready = stream_select($readable, $none, $none, self::START_TIMEOUT_SECONDS, 0);

        return $ready === 1 ? (string) fgets($pipe) : '';
    }

    /**
     * @param resource $process
     * @param array<array-key, resource> $pipes
     */
    private static function end(mixed $process, array $pipes): void
    {
        proc_terminate($process, self::SIGKILL);
        foreach ($pipes as $pipe) {
            fclose($pipe);
        }
        proc_close($process);
    }
}
