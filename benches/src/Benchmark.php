<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Benches\Clients\Wire;
use Cassandra\Benches\Report\Chart;
use Cassandra\Benches\Report\Layout;
use Cassandra\Benches\Report\Result;
use Cassandra\Benches\Report\Table;
use Cassandra\Testing\Node;
use Closure;
use RuntimeException;

/** Starts the servers, runs the contestants in turn on each workload, and prints a table for each suite. */
final class Benchmark
{
    /** How many samples long each contestant runs each workload on a real server, before any is timed. */
    private const WARM_UP = 3;

    private readonly Dataset $dataset;

    private readonly Runner $runner;

    /** @var list<Result> */
    private array $results = [];

    public function __construct(
        private readonly Options $options,
    ) {
        $this->dataset = new Dataset('bench_' . bin2hex(random_bytes(4)));
        $this->runner = new Runner($options, $this->dataset);
    }

    /** Returns whether every sample succeeded. */
    public function run(): bool
    {
        if ($this->options->workloads(Suite::Main) !== []) {
            $this->withServer(fn(Endpoint $endpoint) => $this->report(Suite::Main, $endpoint));
        }
        if ($this->options->workloads(Suite::Wide) !== []) {
            $this->report(Suite::Wide, null);
        }
        $chart = $this->options->text('chart');
        if ($chart !== null && file_put_contents($chart, Chart::svg($this->results)) === false) {
            throw new RuntimeException("Cannot write {$chart}");
        }

        return array_filter(array_column($this->results, 'failed')) === [];
    }

    /** @param Closure(Endpoint): void $work */
    private function withServer(Closure $work): void
    {
        $server = $this->options->address('server');
        $source = $server ?? $this->options->address('record-from');
        $node = $source === null ? Node::start() : null;
        $source ??= [$node->host, $node->port];

        $wire = new Wire(...$source);
        try {
            foreach ($this->dataset->statements(Dataset::TABLES) as $cql) {
                $wire->query($cql);
            }
            // It has the node's command line, and so the node's launcher serves.
            $canned = $server === null
                ? Node::start(['--source', implode(':', $source)], $this->options->path('canned-server'))
                : null;
            $work(new Endpoint(...$server ?? [$canned->host, $canned->port]));
        } finally {
            $wire->query("DROP KEYSPACE IF EXISTS {$this->dataset->keyspace}");
        }
    }

    private function report(Suite $suite, ?Endpoint $shared): void
    {
        $layout = match (true) {
            $this->options->has('count') => Layout::Counts,
            $suite === Suite::Wide => Layout::Wide,
            $this->options->has('server') => Layout::Server,
            default => Layout::Canned,
        };
        $workloads = $this->options->workloads($suite);
        if ($layout === Layout::Server) {
            $this->warmUp($workloads, $shared);
        }

        $table = new Table($layout, $this->contestants(...$workloads));
        $table->printHead();
        foreach ($workloads as $workload) {
            $measure = fn(?Endpoint $endpoint): Result => $this->measure($suite, $layout, $workload, $endpoint);
            $result = $workload->node?->serve($this->dataset, $measure) ?? $measure($shared);
            $table->print($result);
            $this->results[] = $result;
        }
    }

    /**
     * Has a JVM compile the paths that each contestant takes, so that none pays for it.
     *
     * @param list<Workload> $workloads
     */
    private function warmUp(array $workloads, Endpoint $endpoint): void
    {
        $seconds = self::WARM_UP * $this->options->number('seconds', Suite::Main);
        foreach ($workloads as $workload) {
            foreach ($this->contestants($workload) as $contestant) {
                $this->runner->sample($contestant, $workload, $endpoint, $seconds, false);
            }
        }
    }

    private function measure(Suite $suite, Layout $layout, Workload $workload, ?Endpoint $endpoint): Result
    {
        $rounds = $workload->isRepeated && $layout !== Layout::Counts ? $this->options->number('rounds', $suite) : 1;
        $seconds = $this->options->number('seconds', $suite);
        [$samples, $failed] = [[], []];
        $order = $this->contestants($workload);
        for ($round = 0; $round < $rounds; $round++) {
            foreach ($order as $index => $contestant) {
                try {
                    $sample = $layout === Layout::Counts
                        ? $this->runner->count($contestant, $workload, $endpoint)
                        : $this->runner->sample(
                            $contestant,
                            $workload,
                            $endpoint,
                            $seconds,
                            $layout === Layout::Server,
                        );
                    $samples[$contestant->name][] = $sample;
                } catch (RuntimeException $error) {
                    fwrite(STDERR, "bench: {$error->getMessage()}\n");
                    $failed[] = $contestant;
                    unset($order[$index]);
                }
            }
            // Another goes first in each round.
            $order = [...array_slice($order, 1), ...array_slice($order, 0, 1)];
        }

        return Result::of($workload, $samples, $failed);
    }

    /** @return list<Contestant> those at hand that run any of these */
    private function contestants(Workload ...$workloads): array
    {
        $wanted = array_merge(...array_column($workloads, 'contestants'));

        return array_values(array_filter($this->runner->contestants, static fn(Contestant $each): bool => in_array(
            $each,
            $wanted,
            true,
        )));
    }
}
