<?php

declare(strict_types=1);

namespace Cassandra\TimestampGenerator;

/** This process's clock in microseconds, never the same value twice, so that writes keep the order of their calls. */
final class Monotonic implements \Cassandra\TimestampGenerator {}
