<?php

declare(strict_types=1);

namespace Cassandra\Benches\Report;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Workload;

/** The medians of one workload. */
final class Result
{
    /**
     * @param array<string, array<string, float>> $medians by contestant's name, then by quantity
     * @param list<Contestant> $failed
     */
    private function __construct(
        public readonly Workload $workload,
        private readonly array $medians,
        public readonly array $failed,
    ) {}

    /**
     * @param array<string, list<array<string, float>>> $samples by contestant's name
     * @param list<Contestant> $failed
     */
    public static function of(Workload $workload, array $samples, array $failed): self
    {
        $medians = [];
        foreach (array_diff_key($samples, array_column($failed, null, 'name')) as $name => $each) {
            foreach (array_keys($each[0]) as $quantity) {
                $medians[$name][$quantity] = self::percentile(array_column($each, $quantity), 50);
            }
        }
        // A whole process's size is shown as what it has over the limit's.
        $bare = $medians[Contestant::Limit->name]['resident'] ?? null;
        if ($bare !== null) {
            $medians = array_map(static fn(array $each): array => ['memory' => $each['resident'] - $bare], $medians);
        }

        return new self($workload, $medians, $failed);
    }

    /** @param non-empty-list<int|float> $values */
    public static function percentile(array $values, int $percent): float
    {
        sort($values);
        $rank = ((count($values) - 1) * $percent) / 100;
        [$below, $above] = [$values[(int) floor($rank)], $values[(int) ceil($rank)]];

        return $below + (($above - $below) * ($rank - floor($rank)));
    }

    public function figure(Contestant $contestant, string $quantity): ?float
    {
        return $this->medians[$contestant->name][$quantity] ?? null;
    }

    /**
     * How many times less this driver needs than the best of the others; null if none of them ran.
     *
     * @param list<Contestant> $others
     */
    public function timesBetter(string $quantity, array $others): ?float
    {
        $figures = array_map(fn(Contestant $other): ?float => $this->figure($other, $quantity), $others);
        $figures = array_filter($figures, is_float(...));
        $ours = $this->figure(Contestant::Ours, $quantity);

        return $figures === [] || $ours === null ? null : fdiv(min($figures), $ours);
    }
}
