<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use RuntimeException;

/** A `cassandra-node` on a free loopback port. It ends with stop(), with this object, or with the PHP process. */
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
     * @param string|null $program the node's path; by default CASSANDRA_NODE, or else the one installed with the extension
     *
     * @throws RuntimeException if the node does not start, with what it printed
     */
    public static function start(array $options = [], ?string $program = null): self
    {
        $program = NodeProgram::locate($program);
        // A file, unlike a pipe, never fills up and blocks the node.
        $errors = tmpfile();
        if ($errors === false) {
            throw new RuntimeException('Cannot create a temporary file in ' . sys_get_temp_dir());
        }
        $pipes = [];
        // Either option ends the node with this process, even if that is killed.
        $lifeline = in_array('--test-kit', $options, true) ? [] : ['--until-stdin-closes'];
        $command = [$program, 'serve', '--port', '0', ...$lifeline, ...$options];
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

    /**
     * Sends a line to a node that was started with `--test-kit`, and returns the line that it answers.
     *
     * @internal
     */
    public function exchange(string $line): string
    {
        if ($this->owner !== getmypid()) {
            throw new RuntimeException('Only the process that started a cluster can control it');
        }
        if ($this->process === null || !isset($this->pipes[0], $this->pipes[1])) {
            throw new RuntimeException('The cluster has been shut down');
        }
        $answer = fwrite($this->pipes[0], "{$line}\n") === false ? false : fgets($this->pipes[1]);

        return $answer === false ? throw new RuntimeException('cassandra-node has ended unexpectedly') : $answer;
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
