<?php

declare(strict_types=1);

namespace Cassandra\TimestampGenerator;

/** The coordinator's clock. */
final class ServerSide implements \Cassandra\TimestampGenerator {}
