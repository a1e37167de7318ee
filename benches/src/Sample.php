<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Benches\Clients\Client;
use Cassandra\Benches\Clients\ExtensionClient;
use Cassandra\Benches\Clients\PurePhpClient;
use Cassandra\Benches\Clients\Wire;
use Cassandra\Benches\Report\Result;
use Cassandra\Tests\Support\Footprint;
use Closure;
use RuntimeException;

/** One measurement of one contestant on one workload. Each is taken in a process of its own. */
final class Sample
{
    public readonly Contestant $contestant;

    public readonly Dataset $dataset;

    private ?Client $client = null;

    public function __construct(
        public readonly Job $job,
    ) {
        $this->contestant = $job->contestant;
        $this->dataset = $job->dataset;
    }

    /** @return array<string, float> by quantity */
    public function take(): array
    {
        return (Suite::find($this->job->workload)->measure)($this);
    }

    public function client(bool $hasPlainValues = false): Client
    {
        return $this->client ??= $this->contestant === Contestant::PurePhp
            ? new PurePhpClient($this->job->endpoint)
            : new ExtensionClient($this->job->endpoint, $this->contestant, $hasPlainValues);
    }

    public function wire(): Wire
    {
        return new Wire($this->job->endpoint->host, $this->job->endpoint->port);
    }

    public function isExtension(): bool
    {
        return in_array($this->contestant, Contestant::EXTENSIONS, true);
    }

    /**
     * Warms a step up and times it.
     *
     * @param int $operations how many of the workload's units one step is
     * @param Closure|null $single one request, if the step waits for many in turn
     * @param Closure(): float|null $cpuTime in µs, if another process does the work
     * @return array<string, float> `wall` and `cpu` in µs for a unit, `peak` memory gained in MiB, and latencies in µs
     */
    public function time(Closure $step, int $operations, ?Closure $single = null, ?Closure $cpuTime = null): array
    {
        $length = $this->job->length;
        if (is_int($length)) {
            for ($done = 0; $done < $length; $done++) {
                $step();
            }

            return ['operations' => $length * $operations];
        }

        $cpuTime ??= self::cpuTime(...);
        $peakBefore = self::resetPeak();
        self::repeat($step, $length / 3);
        $peak = self::peak() - $peakBefore;

        [$wall, $cpu] = [hrtime(true), $cpuTime()];
        $durations = self::repeat($step, $length);
        [$wall, $cpu] = [(hrtime(true) - $wall) / 1000, $cpuTime() - $cpu];
        $operations *= count($durations);
        $times = ['wall' => $wall / $operations, 'cpu' => $cpu / $operations, 'peak' => $peak];
        if (!$this->job->timesLatency) {
            return $times;
        }

        $durations = $single === null ? $durations : self::repeat($single, $length);

        return $times
        + [
            'rate' => (1e6 * $operations) / $wall,
            'p50' => Result::percentile($durations, 50) / 1000,
            'p99' => Result::percentile($durations, 99) / 1000,
        ];
    }

    public static function check(int|string $result, int|string $expected): void
    {
        if ($result !== $expected) {
            throw new RuntimeException(sprintf('The result is %.100s, not %.100s', $result, $expected));
        }
    }

    /** @return list<int> the nanoseconds of each step, of which there is one at least */
    private static function repeat(Closure $step, float $seconds): array
    {
        $durations = [];
        $now = hrtime(true);
        $end = $now + ($seconds * 1e9);
        do {
            $start = $now;
            $step();
            $now = hrtime(true);
            $durations[] = $now - $start;
        } while ($now < $end);

        return $durations;
    }

    /** User and system time of all threads, in µs. */
    private static function cpuTime(): int
    {
        $usage = getrusage();
        $seconds = $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'];

        return ($seconds * 1_000_000) + $usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec'];
    }

    /** Lowers the kernel's high-water mark to the present resident size, and returns it. */
    private static function resetPeak(): float
    {
        gc_mem_caches();
        file_put_contents('/proc/self/clear_refs', '5');

        return self::peak();
    }

    private static function peak(): float
    {
        return (new Footprint(getmypid()))->peakKibibytes() / 1024;
    }
}
