<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Testing\Node;
use RuntimeException;

/** Loads the dataset, runs the clients in turn on each workload, and prints a table of medians. */
final class Benchmark
{
    private const HEADINGS = [
        'ours' => 'This driver',
        'c' => 'C extension',
        'php' => 'Pure PHP',
        'limit' => 'The limit',
    ];

    /** @var array<string, array{list<string>, list<string>}> by client: PHP's options, and sample.php's last arguments */
    private array $clients = [];

    private readonly Dataset $dataset;

    private readonly float $rounds;

    private readonly float $seconds;

    public function __construct(
        private readonly Options $options,
    ) {
        foreach (['ours' => 'extension', 'c' => 'c-extension'] as $client => $option) {
            if ($options->path($option) !== null) {
                $this->clients[$client] = [['-d', 'extension=' . $options->path($option)], []];
            }
        }
        if ($options->path('pure-php') !== null) {
            $this->clients['php'] = [[], [$options->path('pure-php')]];
        }
        $this->clients['limit'] = [[], []];
        $this->dataset = new Dataset('bench_' . bin2hex(random_bytes(4)));
        $this->rounds = $options->number('rounds');
        $this->seconds = $options->number('seconds');
    }

    public function run(): void
    {
        $server = $this->options->address('server');
        $source = $server ?? $this->options->address('record-from');
        $node = $source === null ? Node::start() : null;
        $source ??= [$node->host, $node->port];

        $wire = new Wire(...$source);
        try {
            $this->dataset->create($wire);
            // It has the node's command line, and so the node's launcher serves.
            $canned = $server === null
                ? Node::start(['--source', implode(':', $source)], $this->options->path('canned-server'))
                : null;
            $this->report($server ?? [$canned->host, $canned->port]);
        } finally {
            $this->dataset->drop($wire);
        }
    }

    /** @param array{string, int} $server */
    private function report(array $server): void
    {
        echo "Wall / CPU in µs per request, row or connection; memory in MiB. Medians of {$this->rounds} rounds.\n\n";
        self::printRow('Workload', array_intersect_key(self::HEADINGS, $this->clients), 'Times better (target)');
        foreach ($this->options->workloads as $workload) {
            $medians = $this->measure($workload, $server);
            $verdicts = array_map(static fn(Target $target): ?string => $target->verdict(
                $medians,
            ), $workload->targets());
            self::printRow(
                $workload->value,
                array_map(self::format(...), $medians),
                implode(', ', array_filter($verdicts)),
            );
        }
    }

    /** @return array<string, array<string, float>> by client, then by quantity */
    private function measure(Workload $workload, array $server): array
    {
        $samples = [];
        for ($round = 0; $round < $this->rounds; $round++) {
            foreach (array_keys($this->clients) as $client) {
                $samples[$client][] = $workload->isFor($client) ? $this->sample($client, $workload, $server) : [];
            }
        }
        $medians = array_map(self::medians(...), $samples);
        if ($workload === Workload::LoadMemory) {
            $bare = $medians['limit']['memory'];
            $medians = array_map(static fn(array $each): array => ['memory' => $each['memory'] - $bare], $medians);
        }

        return $medians;
    }

    /** @return array<string, float> */
    private function sample(string $client, Workload $workload, array $server): array
    {
        [$settings, $last] = $this->clients[$client];
        $arguments = [$client, $workload->value, ...$server, $this->dataset->keyspace, $this->seconds, ...$last];
        $command = [
            PHP_BINARY,
            ...['-d', 'opcache.enable_cli=1', '-d', 'opcache.file_update_protection=0', '-d', 'cassandra.log='],
            ...$settings,
            dirname(__DIR__) . '/sample.php',
            ...array_map(strval(...), $arguments),
        ];
        $process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
        $output = stream_get_contents($pipes[1]);
        $status = proc_close($process);
        $sample = json_decode($output, true);
        if ($status !== 0 || !is_array($sample)) {
            $name = self::HEADINGS[$client];

            throw new RuntimeException("{$name} failed on {$workload->value}, with status {$status}: {$output}");
        }

        return $sample;
    }

    /** @param list<array<string, float>> $samples */
    private static function medians(array $samples): array
    {
        $medians = [];
        foreach (array_keys($samples[0]) as $quantity) {
            $values = array_column($samples, $quantity);
            sort($values);
            $medians[$quantity] = ($values[intdiv(count($values) - 1, 2)] + $values[intdiv(count($values), 2)]) / 2;
        }

        return $medians;
    }

    /** @param array<string, float> $medians */
    private static function format(array $medians): string
    {
        $threeDigits = static fn(float $value): string => number_format(
            $value,
            $value > 0 ? max(0, min(3, 2 - (int) floor(log10($value)))) : 0,
        );

        return implode(' / ', array_map($threeDigits, $medians));
    }

    /** @param array<string> $cells */
    private static function printRow(string $name, array $cells, string $verdicts): void
    {
        $padded = array_map(static fn(string $cell): string => str_pad($cell, 16, ' ', STR_PAD_LEFT), $cells);
        echo rtrim(str_pad($name, 21) . implode('', $padded) . "   {$verdicts}"), "\n";
    }
}
